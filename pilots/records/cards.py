"""Records of cards, displays, votes and policy verdicts."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal, Self

from pilots.lib.database import batched
from pilots.lib.validation import Id, Name, OwnId, Time
from pilots.models import Card, Display, Installation, PolicyVerdict, Vote
from pilots.models.cards import (
    CardStatus,
    DisplayStatus,
    PolicyOutcome,
    Thumb,
    VerifierStatus,
    VoteSource,
)
from pilots.records.base import Ids, Key, Ref, register
from pilots.records.bots import BotPart
from pilots.records.changes import ChangePart, ChangeRecord, LowerName


@register
class CardRecord(BotPart):
    unique = ["change_id", "bot_id", "key"]
    replaced = ["status", "created_at", "verifier", "risk", "head_sha", "model"]

    type: Literal["card"] = "card"
    key: OwnId
    status: CardStatus
    created_at: Time
    verifier: VerifierStatus | None = None
    risk: LowerName | None = None
    head_sha: LowerName | None = None
    model: Name | None = None
    watched: bool | None = None

    def defines(self) -> Ref:
        return card_of(self, self.key)

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, int]:
        # Query in two steps: PostgreSQL may join tables that it last saw empty by a nested loop.
        changes = {pk: change for change, pk in ChangeRecord.find(keys).items()}
        return {
            (*changes[change], bot, key): pk
            for batch in batched(changes, 1000)
            for change, bot, key, pk in Card.objects.filter(change__in=batch).values_list(
                "change", "bot__name", "key", "pk"
            )
        }

    @classmethod
    def describe(cls, key: Key) -> str:
        return f"card {key[3]!r} on {ChangeRecord.describe(key)}"

    def row(self, ids: Ids) -> Card:
        return self.to_row(Card, change_id=ids[self.change], bot_id=ids[self.bot_ref])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(Card, installation, bot="bot__name")


def card_of(record: BotPart, key: str) -> Ref:
    return Ref(CardRecord, (record.repository, record.number, record.bot, key))


@register
class DisplayRecord(BotPart):
    unique = ["change_id", "bot_id", "status", "shown_at", "card_id", "comment_id"]

    type: Literal["display"] = "display"
    card: OwnId | None = None
    status: DisplayStatus
    shown_at: Time
    comment_id: Id | None = None
    watched: bool | None = None
    reported_at: Time | None = None

    def needs(self) -> Sequence[Ref]:
        return [*super().needs(), card_of(self, self.card)] if self.card else super().needs()

    def row(self, ids: Ids) -> Display:
        card = ids[card_of(self, self.card)] if self.card else None
        return self.to_row(
            Display, change_id=ids[self.change], bot_id=ids[self.bot_ref], card_id=card
        )

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(Display, installation, bot="bot__name", card="card__key")


@register
class VoteRecord(BotPart):
    unique = ["card_id", "user_id", "voted_at", "source"]
    replaced = ["user_login", "is_bot", "verdict"]

    type: Literal["vote"] = "vote"
    card: OwnId
    user_id: Id
    user_login: Name
    is_bot: bool | None = None
    verdict: Thumb
    source: VoteSource
    voted_at: Time
    reported: bool | None = None
    """Never replaced, so that sending a stored vote again cannot change how far it is trusted."""

    def needs(self) -> Sequence[Ref]:
        return [card_of(self, self.card)]

    def row(self, ids: Ids) -> Vote:
        return self.to_row(Vote, card_id=ids[card_of(self, self.card)])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(
            Vote, installation, via="card__change", bot="card__bot__name", card="card__key"
        )


@register
class VerdictRecord(ChangePart):
    unique = ["change_id", "head_sha", "worked_out", "evaluated_at"]
    replaced = ["verdict"]

    type: Literal["verdict"] = "verdict"
    head_sha: LowerName
    verdict: PolicyOutcome
    evaluated_at: Time
    worked_out: bool | None = None

    def row(self, ids: Ids) -> PolicyVerdict:
        return self.to_row(PolicyVerdict, change_id=ids[self.change])

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(PolicyVerdict, installation)
