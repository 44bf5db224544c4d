"""Validate and store the events that a bot reports. They are untrusted, as it gains from a PASS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from django.db import transaction
from django.db.models import F, Min, QuerySet
from django.utils import timezone
from pydantic import AfterValidator, BeforeValidator, Discriminator, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from pilots.lib.errors import Aborted, UsageError
from pilots.lib.validation import Time
from pilots.models import Bot, Card, Change, Display, Installation, Vote
from pilots.models.cards import CardStatus, Thumb, VoteSource
from pilots.records.base import Key, Ref
from pilots.records.bots import BotPart
from pilots.records.cards import CardRecord, DisplayRecord, VerdictRecord, VoteRecord
from pilots.records.spend import SpendRecord
from pilots.records.store import find_rows, store_records
from pilots.sync.read_queue import request_reads
from pilots.sync.showing import Shown, reported, showing_at, takes_votes

MAX_EVENTS = 1000
TYPES = ("card", "display", "vote", "spend", "verdict")


def _unset(flag: object) -> object:
    if flag:
        raise ValueError("can be set only by the console")
    return flag


def _button(source: VoteSource) -> VoteSource:
    if source != VoteSource.BUTTON:
        raise ValueError("must be button: reactions are read from GitHub")
    return source


ConsoleFlag = SkipJsonSchema[Annotated[bool | None, AfterValidator(_unset)]]


class CardEvent(CardRecord):
    """One thing that the bot said, for reviewers to vote on."""

    watched: ConsoleFlag = None


class DisplayEvent(DisplayRecord):
    """A moment from which a pull request showed a card, or a notice in its place."""

    watched: ConsoleFlag = None
    reported_at: SkipJsonSchema[Annotated[Time | None, AfterValidator(_unset)]] = None


class VoteEvent(VoteRecord):
    """A press of one of the bot's own buttons."""

    source: Annotated[VoteSource, AfterValidator(_button), WithJsonSchema({"const": "button"})]
    reported: SkipJsonSchema[Literal[True]] = True


class SpendEvent(SpendRecord):
    """One model call."""


class VerdictEvent(VerdictRecord):
    """What review the policy would have asked for."""

    worked_out: ConsoleFlag = None


def _typed(event: object) -> object:
    if not isinstance(event, dict):
        raise ValueError("must hold keys and values")
    if (kind := str(event.get("type")).strip().lower()) not in TYPES:
        raise ValueError(f"must have one of the types {', '.join(TYPES)}")
    return event | {"type": kind}


Event = Annotated[
    CardEvent | DisplayEvent | VoteEvent | SpendEvent | VerdictEvent,
    Discriminator("type"),
    BeforeValidator(_typed),
]


Cards = dict[Ref, Card | CardEvent]


class BadEvent(UsageError):
    """An event that makes its batch invalid. `index` counts from 0."""

    def __init__(self, index: int, fault: str) -> None:
        self.where = f"events[{index}]"
        super().__init__(f"{self.where}: {fault}")


class Rewrite(BadEvent):
    """An event that contradicts a stored row, or an earlier event in its batch."""


def lock_team(installation_id: int) -> Installation:
    """Lock an enrolled team against another batch or a purge, until the transaction ends."""
    enrolled = Installation.objects.enrolled().select_for_update(no_key=True)
    if (team := enrolled.filter(pk=installation_id).first()) is None:
        raise Aborted(f"installation {installation_id} is not enrolled, or is being purged")
    return team


@transaction.atomic
def take_events(bot: Bot, events: Sequence[Event]) -> int:
    """Store the batch atomically. Return how many of its pull requests are still unread."""
    team = lock_team(bot.installation_id)
    _check_repositories(team, events)
    _check_bot(team, bot, events)
    if not team.first_event_at:
        Installation.objects.filter(pk=team.pk).update(first_event_at=timezone.now())

    pulls = {event.change for event in events}
    stored = {pk: ref.key for ref, pk in find_rows(pulls).items()}
    cards = _check_cards(events, stored, bot)
    _check_votes(events, stored, bot)
    _check_displays(events, stored, bot, cards)

    read = Change.objects.filter(pk__in=stored).exclude(author_id=None).values_list("pk", flat=True)
    if unread := {ref.key for ref in pulls} - {stored[pk] for pk in read}:
        request_reads(team.pk, unread)
    now = timezone.now()
    for event in events:
        if isinstance(event, DisplayEvent):
            event.reported_at = now
    store_records(events)
    if any(isinstance(event, DisplayEvent) and event.comment_id for event in events):
        _expire_polls(Display.objects.filter(change__in=stored, reported_at=now))
    return len(unread)


def _expire_polls(new: QuerySet[Display]) -> None:
    """Move `polled_at` back to newly reported displays, whose comments earlier polls skipped."""
    late = new.filter(comment_id__isnull=False, shown_at__lt=F("change__polled_at"))
    for change, first in late.values_list("change").annotate(first=Min("shown_at")):
        Change.objects.filter(pk=change).update(polled_at=first)


def _check_bot(team: Installation, bot: Bot, events: Sequence[Event]) -> None:
    """Refuse another bot's events, and put the sender's name on those that have none."""
    if bot.removed_at:
        raise Aborted(f"the bot {bot} has been removed from installation {team.pk}")
    for index, event in enumerate(events):
        if not isinstance(event, BotPart):
            continue
        if event.bot not in (None, bot.name):
            names = ", ".join(team.bots.values_list("name", flat=True))
            raise BadEvent(
                index,
                f"this token sends the events of {bot}, not of {event.bot}: "
                f"installation {team.pk} has the bots {names}",
            )
        event.bot = bot.name


def _check_repositories(team: Installation, events: Sequence[Event]) -> None:
    named = team.repositories.filter(pk__in={event.repository for event in events})
    owned = set(named.values_list("pk", flat=True))
    for index, event in enumerate(events):
        if event.repository not in owned:
            raise BadEvent(index, f"installation {team.pk} has no repository {event.repository}")


def _check_cards(events: Sequence[Event], pulls: Mapping[int, Key], bot: Bot) -> Cards:
    """Refuse unknown, watched or altered cards, and return all the pull requests' cards.

    If a status could change, a bot could drop a card's 👎 votes by calling it unavailable.
    """
    cards: Cards = {
        Ref(CardRecord, (*pulls[card.change_id], bot.name, card.key)): card
        for card in Card.objects.filter(change__in=pulls, bot=bot)
    }
    for index, event in enumerate(events):
        if isinstance(event, CardEvent):
            first = cards.setdefault(event.defines(), event)
            if (first.status, first.created_at) != (event.status, event.created_at):
                raise Rewrite(
                    index, "a card's status and created_at cannot change: send one with a new key"
                )
    for index, event in enumerate(events):
        for ref in (event.defines(), *event.needs()):
            if ref is None or ref.kind is not CardRecord:
                continue
            if ref not in cards:
                raise BadEvent(index, f"unknown {ref}")
            if cards[ref].watched:
                raise Rewrite(index, f"{ref} was read from GitHub, and takes no events")
    return cards


def _check_votes(events: Sequence[Event], pulls: Mapping[int, Key], bot: Bot) -> None:
    """Refuse a change to a stored vote, which would alter the report of a past window."""
    votes = {index: event for index, event in enumerate(events) if isinstance(event, VoteEvent)}
    if not votes:
        return
    stored = Vote.objects.filter(
        card__change__in=pulls,
        card__bot=bot,
        source=VoteSource.BUTTON,
        voted_at__in={vote.voted_at for vote in votes.values()},
    ).values_list(
        "card__change", "card__key", "user_id", "voted_at", "verdict", "user_login", "is_bot"
    )
    said = {(*pulls[row[0]], *row[1:4]): row[4:] for row in stored}
    for index, vote in votes.items():
        identity = (vote.repository, vote.number, vote.card, vote.user_id, vote.voted_at)
        says = (vote.verdict.value, vote.user_login, bool(vote.is_bot))
        if said.setdefault(identity, says) != says:
            raise Rewrite(index, "a vote cannot change: send one with a later voted_at")


def _check_displays(
    events: Sequence[Event], pulls: Mapping[int, Key], bot: Bot, cards: Cards
) -> None:
    """Refuse a backdated display that would erase a stored reaction.

    A poll gives each reaction to the card showing at its time. A notice takes no votes, and a
    person has only one vote on a card.
    """
    added: dict[Key, dict[Shown, int]] = defaultdict(dict)
    for index, event in enumerate(events):
        if isinstance(event, DisplayEvent) and event.comment_id:
            shown = Shown(event.shown_at, event.status, event.card, watched=False)
            added[*event.change.key, event.comment_id][shown] = index
    if not added:
        return

    before: dict[Key, list[Shown]] = defaultdict(list)
    comments_of_card = defaultdict(set)
    stored = Display.objects.filter(
        change__in=pulls, bot=bot, comment_id__in={key[-1] for key in added}
    )
    for change, comment, at, status, key, watched in stored.order_by("pk").values_list(
        "change", "comment_id", "shown_at", "status", "card__key", "watched"
    ):
        before[*pulls[change], comment].append(Shown(at, status, key, watched))
        comments_of_card[change, key].add((*pulls[change], comment))

    def ok_card(pull: Key, shown: Shown | None) -> str | None:
        if shown is None or not takes_votes(shown):
            return None
        card = cards[Ref(CardRecord, (*pull, bot.name, shown.card))]
        return card.key if card.status == CardStatus.OK else None

    reactions = Vote.objects.filter(
        card__change__in=pulls, card__bot=bot, source=VoteSource.REACTION
    ).values_list("card__change", "card__key", "user_id", "verdict", "voted_at")
    came_from: dict[Key, dict[str, bool]] = defaultdict(dict)
    moved_by: dict[Key, int] = {}
    for change, key, user, verdict, at in reactions:
        card: str | None = key
        for place in comments_of_card[change, key] & added.keys():
            old, new = before[place], added[place]
            was = ok_card(pulls[change], showing_at(reported(old) or old, at))
            now = showing_at(dict.fromkeys([*reported(old), *new]), at)
            index = new[now] if now in new else min(new.values())
            if was and not (card := ok_card(pulls[change], now)):
                fault = f"it would leave the reaction of {at:%Y-%m-%dT%H:%M:%SZ} with no card"
                raise Rewrite(index, fault)
            if card != key:
                moved_by[change, user, card] = index
        has_down = came_from[change, user, card]
        has_down[key] = has_down.get(key, False) or verdict == Thumb.DOWN
    for vote, index in moved_by.items():
        if len(came_from[vote]) > 1 and any(came_from[vote].values()):
            raise Rewrite(index, "it would merge a 👎 with the same person's vote on another card")
