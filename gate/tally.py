"""One pass over a window's votes. Memory grows with voters and days, and not with votes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db.models import Count, Q, QuerySet

from gate.eligibility import effective_votes, opened_pull_requests
from gate.rule import Coverage, Score
from gate.scope import Scope
from pilots.lib.database import DayOrdinal, stream
from pilots.models.cards import Thumb, VoteSource
from pilots.models.changes import NEEDS_READ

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
    groups = defaultdict[K, list[int]](lambda: [0, 0])
    for cell, (up, down) in cells.items():
        total = groups[key(cell)]
        total[0] += up
        total[1] += down
    return {name: Score(*total) for name, total in groups.items()}


def tally_votes(scope: Scope) -> Tally:
    # This loop is most of a large report's time. It keeps to plain tuples and lists, and looks up
    # what votes share only once for each card.
    tally = Tally()
    kinds = defaultdict[Any, list[int]](lambda: [0, 0, 0, 0])
    voters, days = (defaultdict[int, dict[int, list[int]]](_scores) for _ in range(2))
    first_votes, pull_requests, cards = (defaultdict[Any, int](int) for _ in range(3))
    never = date.max.toordinal()
    for _, rows in groupby(stream(_vote_rows(scope)), itemgetter(0)):
        its_cards: dict[int, list[int]] = {}
        first_day, last_card = never, None
        for row in rows:
            _, standing, down, by_button, user, day, card, is_new, repository, _, _, _, _ = row
            if standing:
                tally.dropped[standing] += 1
                continue
            if card != last_card:
                if card not in its_cards:
                    its_cards[card] = [0, 0]
                    tally.new_cards_with_votes += is_new
                last_card, score, kind = card, its_cards[card], kinds[row[8:]]
                its_voters, its_days = voters[repository], days[repository]
            score[down] += 1
            kind[2 * by_button + down] += 1
            its_voters[user][down] += 1
            its_days[day][down] += 1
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

    tally.kinds = {
        Kind._make([*key, source.value]): Score(*score)
        for key, both in kinds.items()
        for source, score in [(VoteSource.REACTION, both[:2]), (VoteSource.BUTTON, both[2:])]
        if any(score)
    }
    tally.voters = _flattened(voters, Voter)
    tally.days = _flattened(days, _day)
    tally.first_votes = {_day(*key): count for key, count in first_votes.items()}
    tally.pull_requests = {Score(*score): count for score, count in pull_requests.items()}
    tally.cards = {Score(*score): count for score, count in cards.items()}
    return tally


def _vote_rows(scope: Scope) -> QuerySet[Any, Any]:
    columns: list[Any] = [
        "card__change",
        "standing",
        Q(verdict=Thumb.DOWN),
        Q(source=VoteSource.BUTTON),
        "user_id",
        DayOrdinal("voted_at"),
        "card",
        scope.window.holds("card__created_at"),
        # From here on, a `Kind` but for its source.
        "card__change__repository",
        "card__change__author_kind",
        "card__model",
        "card__risk",
        "card__watched",
    ]
    return effective_votes(scope).order_by("card__change").values_list(*columns)


def _scores() -> dict[int, list[int]]:
    return defaultdict(lambda: [0, 0])


def _flattened(
    by_repository: Mapping[int, Mapping[int, list[int]]], cell: Callable[[int, int], C]
) -> dict[C, Score]:
    return {
        cell(repository, key): Score(*score)
        for repository, scores in by_repository.items()
        for key, score in scores.items()
    }


def _day(repository: int, ordinal: int) -> Day:
    return Day(repository, date.fromordinal(ordinal))


def tally_coverage(scope: Scope) -> Coverage:
    unknown = Q(author_kind="")
    counts = opened_pull_requests(scope).aggregate(
        prs=Count("*"),
        cards=Count("pk", filter=Q(has_card=True)),
        provenance=Count("pk", filter=~unknown),
        cards_unread=Count("pk", filter=NEEDS_READ & Q(has_card=False)),
        provenance_unread=Count("pk", filter=NEEDS_READ & unknown),
    )
    return Coverage(**counts)
