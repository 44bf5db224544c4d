"""One pass over a window's votes. Memory grows with voters and days, and not with votes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db.models import Count, Q

from gate.eligibility import effective_votes, opened_pull_requests
from gate.rule import Coverage, Score
from gate.scope import Scope
from graft.core.database import DayOrdinal, stream
from pilots.models.changes import OWED_A_READ
from pilots.models.evidence import Thumb

K = TypeVar("K", bound=Hashable)
C = TypeVar("C", bound=Hashable)


class Kind(NamedTuple):
    """All that the report tells votes apart by, but for their voter and day."""

    repository: int
    author_kind: str
    model: str
    risk: str
    watched: bool
    source: str


class Voter(NamedTuple):
    repository: int
    user_id: int


class Day(NamedTuple):
    repository: int
    day: date


@dataclass
class Tally:
    """Every figure but `dropped` is of counted votes."""

    dropped: Counter[int] = field(default_factory=Counter)
    kinds: Mapping[Kind, Score] = field(default_factory=dict)
    voters: Mapping[Voter, Score] = field(default_factory=dict)
    days: Mapping[Day, Score] = field(default_factory=dict)
    first_votes: Mapping[Day, int] = field(default_factory=dict)
    """Pull requests, by the day of their first vote."""
    pull_requests: Mapping[Score, int] = field(default_factory=dict)
    cards: Mapping[Score, int] = field(default_factory=dict)
    new_cards_with_votes: int = 0
    """Of the cards made in the window."""


def regroup(cells: Mapping[C, Score], key: Callable[[C], K]) -> dict[K, Score]:
    groups = defaultdict(list)
    for cell, score in cells.items():
        groups[key(cell)].append(score)
    return {name: Score.total(scores) for name, scores in groups.items()}


def tally_votes(scope: Scope) -> Tally:
    votes = (
        effective_votes(scope)
        .annotate(day=DayOrdinal("voted_at"))
        .order_by("card__change")
        .values_list(
            "card__change",
            "standing",
            Q(verdict=Thumb.DOWN),
            "user_id",
            "day",
            "card",
            scope.window.holds("card__created_at"),
            # From here on, the fields of a `Kind`.
            "card__change__repository",
            "card__change__author_kind",
            "card__model",
            "card__risk",
            "card__watched",
            "source",
        )
    )
    # This loop is most of a large report's time, so it keeps to plain tuples and lists.
    tally = Tally()
    kinds, voters, days = (defaultdict[Any, list[int]](lambda: [0, 0]) for _ in range(3))
    first_votes, pull_requests, cards = (defaultdict[Any, int](int) for _ in range(3))
    for _, rows in groupby(stream(votes), itemgetter(0)):
        its_cards: dict[int, list[int]] = {}
        first_day = date.max.toordinal()
        for row in rows:
            _, standing, down, user, day, card, is_new, repository = row[:8]
            if standing:
                tally.dropped[standing] += 1
                continue
            kinds[row[7:]][down] += 1
            voters[repository, user][down] += 1
            days[repository, day][down] += 1
            if card not in its_cards:
                its_cards[card] = [0, 0]
                tally.new_cards_with_votes += is_new
            its_cards[card][down] += 1
            if day < first_day:
                first_day = day
        if its_cards:
            ups = downs = 0
            for up, down in its_cards.values():
                cards[up, down] += 1
                ups += up
                downs += down
            pull_requests[ups, downs] += 1
            first_votes[repository, first_day] += 1

    tally.kinds = {Kind(*key): Score(*score) for key, score in kinds.items()}
    tally.voters = {Voter(*key): Score(*score) for key, score in voters.items()}
    tally.days = {_day(*key): Score(*score) for key, score in days.items()}
    tally.first_votes = {_day(*key): count for key, count in first_votes.items()}
    tally.pull_requests = {Score(*score): count for score, count in pull_requests.items()}
    tally.cards = {Score(*score): count for score, count in cards.items()}
    return tally


def _day(repository: int, ordinal: int) -> Day:
    return Day(repository, date.fromordinal(ordinal))


def tally_coverage(scope: Scope) -> Coverage:
    unknown = Q(author_kind="")
    counts = opened_pull_requests(scope).aggregate(
        prs=Count("*"),
        cards=Count("pk", filter=Q(has_card=True)),
        provenance=Count("pk", filter=~unknown),
        cards_unread=Count("pk", filter=OWED_A_READ & Q(has_card=False)),
        provenance_unread=Count("pk", filter=OWED_A_READ & unknown),
    )
    return Coverage(**counts)
