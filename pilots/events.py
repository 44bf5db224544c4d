"""What the bot under test reports about itself. It is not trusted: it gains by a PASS."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from django.db import transaction
from pydantic import AfterValidator, Discriminator, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from graft.core.errors import Aborted, UsageError
from pilots.models import Card, Change, Installation, Vote
from pilots.models.evidence import VoteSource
from pilots.records.base import Key, Ref
from pilots.records.evidence import CardRecord, DisplayRecord, VerdictRecord, VoteRecord
from pilots.records.spend import SpendRecord
from pilots.records.store import find_rows, store_records
from pilots.sync.news import request_reads

MAX_EVENTS = 1000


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


Event = Annotated[
    CardEvent | DisplayEvent | VoteEvent | SpendEvent | VerdictEvent,
    Discriminator(
        "type",
        custom_error_type="event_type",
        custom_error_message="It should have the type card, display, vote, spend or verdict",
    ),
]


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
    _check_cards(events, stored)
    _check_votes(events, stored)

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


def _check_cards(events: Sequence[Event], pulls: Mapping[int, Key]) -> None:
    """Were a card's status open to change, calling it unavailable would drop its 👎 votes."""
    cards: dict[Ref, Card | CardEvent] = {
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
