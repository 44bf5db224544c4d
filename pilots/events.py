"""What the bot under test reports about itself. It is not trusted: it gains by a PASS."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, NamedTuple

from django.db import transaction
from pydantic import AfterValidator, BeforeValidator, Discriminator, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from pilots.lib.errors import Aborted, UsageError
from pilots.models import Card, Change, Display, Installation, Vote
from pilots.models.cards import CardStatus, DisplayStatus, VoteSource
from pilots.records.base import Key, Ref
from pilots.records.cards import CardRecord, DisplayRecord, VerdictRecord, VoteRecord
from pilots.records.spend import SpendRecord
from pilots.records.store import find_rows, store_records
from pilots.sync.read_queue import request_reads

MAX_EVENTS = 1000
TYPES = ("card", "display", "vote", "spend", "verdict")


def _unset(flag: bool | None) -> bool | None:
    if flag:
        raise ValueError("is only for what the console finds out itself")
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


class VoteEvent(VoteRecord):
    """A press of one of the bot's own buttons."""

    source: Annotated[VoteSource, AfterValidator(_button), WithJsonSchema({"const": "button"})]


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
    """The event that a batch was refused for. `index` counts from 0."""

    def __init__(self, index: int, fault: str) -> None:
        self.where = f"events[{index}]"
        super().__init__(f"{self.where}: {fault}")


class Rewrite(BadEvent):
    """It contradicts evidence that is stored, or earlier in its batch."""


@transaction.atomic
def take_events(installation_id: int, events: Sequence[Event]) -> int:
    """Store them all or none, and say how many of their pull requests are yet to be read."""
    # The lock keeps the checks true against the team's other batches, and against its purge.
    enrolled = Installation.objects.enrolled().select_for_update(no_key=True)
    if (team := enrolled.filter(pk=installation_id).first()) is None:
        raise Aborted(f"installation {installation_id} is not enrolled, or is being purged")
    _check_repositories(team, events)

    pulls = {event.change for event in events}
    stored = {pk: ref.key for ref, pk in find_rows(pulls).items()}
    cards = _check_cards(events, stored)
    _check_votes(events, stored)
    _check_displays(events, stored, cards)

    read = Change.objects.filter(pk__in=stored).exclude(author_id=None).values_list("pk", flat=True)
    if unread := {ref.key for ref in pulls} - {stored[pk] for pk in read}:
        request_reads(team.pk, unread)
    store_records(events)
    return len(unread)


def _check_repositories(team: Installation, events: Sequence[Event]) -> None:
    named = team.repositories.filter(pk__in={event.repository for event in events})
    owned = set(named.values_list("pk", flat=True))
    for index, event in enumerate(events):
        if event.repository not in owned:
            raise BadEvent(index, f"installation {team.pk} has no repository {event.repository}")


def _check_cards(events: Sequence[Event], pulls: Mapping[int, Key]) -> Cards:
    """Return the pull requests' cards, old and new.

    Were a card's status open to change, calling it unavailable would drop its 👎 votes.
    """
    cards: Cards = {
        Ref(CardRecord, (*pulls[card.change_id], card.key)): card
        for card in Card.objects.filter(change__in=pulls)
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


def _check_votes(events: Sequence[Event], pulls: Mapping[int, Key]) -> None:
    """A changed vote is a new one, so that a past window keeps its report."""
    votes = {index: event for index, event in enumerate(events) if isinstance(event, VoteEvent)}
    if not votes:
        return
    stored = Vote.objects.filter(
        card__change__in=pulls,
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


class _Shown(NamedTuple):
    at: datetime
    is_pending: bool
    takes_votes: bool
    watched: bool


def _check_displays(events: Sequence[Event], pulls: Mapping[int, Key], cards: Cards) -> None:
    """A late display may move a stored reaction to another ok card, and never drop it.

    Each poll gives a reaction to what its comment showed at the time, so a notice that is dated
    back would erase a 👎.
    """
    added = {
        index: event
        for index, event in enumerate(events)
        if isinstance(event, DisplayEvent) and event.comment_id
    }
    if not added:
        return

    def shown(pull: Key, at: datetime, status: str, key: str | None, watched: bool) -> _Shown:
        card = cards.get(Ref(CardRecord, (*pull, key)))
        is_ok = status == DisplayStatus.OK and card is not None and card.status == CardStatus.OK
        return _Shown(at, status == DisplayStatus.PENDING, is_ok, watched)

    before: dict[Key, list[_Shown]] = defaultdict(list)
    comments_of_card = defaultdict(set)
    for change, comment, at, status, key, watched in Display.objects.filter(
        change__in=pulls, comment_id__in={event.comment_id for event in added.values()}
    ).values_list("change", "comment_id", "shown_at", "status", "card__key", "watched"):
        before[*pulls[change], comment].append(shown(pulls[change], at, status, key, watched))
        comments_of_card[change, key].add((*pulls[change], comment))

    new: dict[Key, dict[_Shown, int]] = defaultdict(dict)
    for index, event in added.items():
        display = shown(event.change.key, event.shown_at, event.status, event.card, False)
        new[*event.change.key, event.comment_id][display] = index

    reactions = Vote.objects.filter(card__change__in=pulls, source=VoteSource.REACTION)
    for change, key, at in reactions.values_list("card__change", "card__key", "voted_at"):
        for place in comments_of_card[change, key] & new.keys():
            was, now = _showing(before[place], at), _showing([*before[place], *new[place]], at)
            if was and was.takes_votes and not (now and now.takes_votes):
                raise Rewrite(
                    new[place][now] if now in new[place] else min(new[place].values()),
                    f"it would leave the reaction of {at:%Y-%m-%dT%H:%M:%SZ} with no card",
                )


def _showing(displays: Sequence[_Shown], moment: datetime) -> _Shown | None:
    """Once the bot reports a comment's displays, those read from GitHub are set aside."""
    reported = [display for display in displays if not display.watched] or displays
    earlier = [display for display in reported if display.at.replace(microsecond=0) <= moment]
    # Of two with one time, a pending one came first.
    return max(earlier, key=lambda d: (d.at, not d.is_pending, not d.takes_votes), default=None)
