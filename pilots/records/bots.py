"""Records of bots, and the base of the records that belong to one."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PlainSerializer, model_validator

from pilots.lib.validation import Count, Id, Name, Time
from pilots.models import Bot, Installation, OtherThumbs
from pilots.records.base import Ids, Key, Ref, register
from pilots.records.changes import ChangePart
from pilots.records.teams import RepositoryRecord, TeamRecord


def _slug(name: str) -> str:
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,99}", name := name.lower()):
        raise ValueError("must be a slug: up to 100 letters, digits, hyphens and underscores")
    return name


BotName = Annotated[Name, AfterValidator(_slug)]
Markers = Annotated[list[Name], Field(max_length=20)]
Price = Annotated[
    Decimal,
    Field(ge=0, le=10_000_000, decimal_places=4),
    PlainSerializer(lambda usd: f"{usd.normalize():f}", str, when_used="json"),
]

_WATCHED_BY = ("login", "marker", "pending_markers", "unavailable_markers", "removed_at")
_COLUMNS = (*_WATCHED_BY, "monthly_usd", "seat_usd", "seats", "review_usd")


class BotSettings(BaseModel):
    """A bot's settings, apart from its team and name."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    login: Name | None = None
    marker: Name | None = None
    pending_markers: Markers | None = None
    unavailable_markers: Markers | None = None
    repositories: Annotated[list[Id], Field(max_length=10_000)] | None = None
    monthly_usd: Price | None = None
    seat_usd: Price | None = None
    seats: Count | None = None
    review_usd: Price | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.marker and not self.login:
            raise ValueError("a marker needs a login: the account that posts the cards")
        if (self.pending_markers or self.unavailable_markers) and not self.marker:
            raise ValueError("pending and unavailable markers need a marker for the cards")
        return self


class _BotKey(TeamRecord):
    name: BotName


@register
class BotRecord(BotSettings, _BotKey):
    type: Literal["bot"] = "bot"
    removed_at: Time | None = None

    def needs(self) -> Sequence[Ref]:
        return [*super().needs(), *(Ref(RepositoryRecord, (pk,)) for pk in self.repositories or ())]

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        """Look up bots by (repository id, name), since a card's record does not name its team."""
        bots = Bot.objects.filter(installation__repositories__in={key[0] for key in keys})
        rows = bots.order_by().values_list("installation__repositories", "name", "pk")
        return {(repository, name): pk for repository, name, pk in rows}

    @classmethod
    def describe(cls, key: Key) -> str:
        return f"bot {key[1]!r}"

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        for record in records:
            bot, _ = Bot.objects.select_for_update(no_key=True).get_or_create(
                installation_id=record.installation, name=record.name
            )
            sharing = bot.sharing_account()  # before the record can change the account
            record.apply_to(bot)
            bot.save()
            if bot.needs_backfill:
                sharing.update(needs_backfill=True)
            bot.repositories.set(record.repositories or ())

    def apply_to(self, bot: Bot) -> None:
        """Set the bot's columns, and mark it for a backfill if it is to be read differently."""
        before = [getattr(bot, name) for name in _WATCHED_BY]
        if bot.login.lower() != (self.login or "").lower():
            bot.account_id = None
        blank = Bot()
        for name in _COLUMNS:
            value = getattr(self, name)
            setattr(bot, name, getattr(blank, name) if value is None else value)
        if before != [getattr(bot, name) for name in _WATCHED_BY]:
            bot.needs_backfill = True

    @classmethod
    def of(cls, bot: Bot) -> Self:
        columns = {name: value for name in _COLUMNS if (value := getattr(bot, name)) != ""}
        repositories = sorted(repository.pk for repository in bot.repositories.all()) or None
        return cls(
            installation=bot.installation_id, name=bot.name, repositories=repositories, **columns
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return map(cls.of, installation.bots.prefetch_related("repositories"))


@register
class CardSourceRecord(TeamRecord):
    """A bot with no name, as the first release exported it. `Roster` makes a `bot` record of it."""

    type: Literal["card_source"] = "card_source"
    login: Name
    marker: Name
    pending_markers: Markers | None = None
    unavailable_markers: Markers | None = None

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return ()


class BotPart(ChangePart):
    """A record about one bot on one pull request."""

    implies_a_bot: ClassVar[bool] = True
    """Whether an absent `bot` means the team's only one. `Roster` then fills it in."""

    bot: BotName | None = None

    @property
    def bot_ref(self) -> Ref:
        return Ref(BotRecord, (self.repository, self.bot))

    def needs(self) -> Sequence[Ref]:
        return [self.change, self.bot_ref] if self.bot else [self.change]


@register
class OtherThumbsRecord(BotPart):
    unique = ["change_id", "bot_id", "comment_id"]
    replaced = ["up", "down", "posted_at"]

    type: Literal["other_thumbs"] = "other_thumbs"
    comment_id: Id
    up: Count
    down: Count
    posted_at: Time

    def row(self, ids: Ids) -> OtherThumbs:
        return self.to_row(OtherThumbs, change_id=ids[self.change], bot_id=ids[self.bot_ref])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(OtherThumbs, installation, bot="bot__name")
