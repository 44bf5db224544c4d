"""Count a window's votes in one pass. Memory grows with voters and days, not with votes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import filterfalse, groupby
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db.models import Count, Q

from gate.document import DIMENSIONS
from gate.eligibility import effective_votes, opened_pull_requests
from gate.rule import Coverage, Score
from gate.scope import Scope
from pilots.lib.database import DayOrdinal, batched, stream
from pilots.models.cards import Thumb
from pilots.models.changes import NEEDS_READ

K = TypeVar("K", bound=Hashable)

LABELS = {name: each.column for name, each in DIMENSIONS.items() if each.column} | {
    "watched": "card__watched",
    "reported": "reported",
}
"""The columns with few distinct values. They are counted together, as one key for each vote."""


class Cell(NamedTuple):
    """The votes in one repository that share a value, such as a voter's id or a model's name."""

    repository: int
    value: Any


@dataclass
class Tally:
    """Every figure but `eligibility` is of counted votes."""

    eligibility: Counter[int] = field(default_factory=Counter)
    by: dict[str, dict[Cell, Score]] = field(default_factory=dict)
    """Scores by `user`, by `day` (an ordinal) and by each name in `LABELS`."""
    first_votes: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Pull requests, by their repository and the day of their first vote."""
    pull_requests: Mapping[Score, int] = field(default_factory=dict)
    cards: Mapping[Score, int] = field(default_factory=dict)
    new_cards_with_votes: int = 0
    """Of the cards made in the window."""

    def scores(self, name: str) -> dict[Any, Score]:
        """The score of each value of a column, over all repositories."""
        return regroup(self.by[name], lambda cell: cell.value)


def regroup(cells: Mapping[Cell, Score], key: Callable[[Cell], K]) -> dict[K, Score]:
    groups = defaultdict[K, list[Score]](list)
    for cell, score in cells.items():
        groups[key(cell)].append(score)
    return {name: Score.total(scores) for name, scores in groups.items()}


def tally_votes(scope: Scope) -> Tally:
    columns: dict[str, Any] = {
        "change": "card__change",
        "repository": "card__change__repository",
        "card": "card",
        "new_card": scope.window.holds("card__created_at"),
        "eligibility": "eligibility",
        "down": Q(verdict=Thumb.DOWN),
        "user": "user_id",
        "day": DayOrdinal("voted_at"),
        **LABELS,
    }
    rows = stream(effective_votes(scope).order_by("card__change").values_list(*columns.values()))

    def pick(*names: str) -> Callable[[tuple[Any, ...]], Any]:
        return itemgetter(*map(list(columns).index, names))

    tally = Tally()
    counters = {names: Counter[Any]() for names in [("user",), ("day",), tuple(LABELS)]}

    def counted_votes() -> Iterator[tuple[Any, ...]]:
        # This is most of a large report's time. By the batch, the counting loops run in C.
        for batch in batched(rows, 250):
            tally.eligibility.update(map(pick("eligibility"), batch))
            counted = list(filterfalse(pick("eligibility"), batch))
            for names, counter in counters.items():
                counter.update(map(pick("repository", "down", *names), counted))
            yield from counted

    card_vote = pick("card", "new_card", "day", "down")
    first_votes, pr_scores, card_scores = (defaultdict[Any, int](int) for _ in range(3))
    for (repository, _), votes in groupby(counted_votes(), pick("repository", "change")):
        cards: dict[int, list[int]] = {}
        total, first_day = [0, 0], inf
        for card, is_new, day, down in map(card_vote, votes):
            if card not in cards:
                cards[card] = [0, 0]
                tally.new_cards_with_votes += is_new
            cards[card][down] += 1
            total[down] += 1
            if day < first_day:
                first_day = day
        for ups, downs in cards.values():
            card_scores[ups, downs] += 1
        pr_scores[tuple(total)] += 1
        first_votes[repository, first_day] += 1

    tally.first_votes.update(first_votes)
    tally.pull_requests = {Score(*score): count for score, count in pr_scores.items()}
    tally.cards = {Score(*score): count for score, count in card_scores.items()}
    for names, counter in counters.items():
        tally.by |= _split(names, counter)
    return tally


def _split(names: tuple[str, ...], counter: Counter[Any]) -> dict[str, dict[Cell, Score]]:
    """Turn counts by (repository, down, *names) into scores by each name on its own."""
    totals = {name: defaultdict[Any, list[int]](lambda: [0, 0]) for name in names}
    for (repository, down, *values), count in counter.items():
        for name, value in zip(names, values, strict=True):
            totals[name][repository, value][down] += count
    return {
        name: {Cell(*cell): Score(*score) for cell, score in cells.items()}
        for name, cells in totals.items()
    }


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
