"""Count a window's votes in one pass. Memory grows with voters and days, not with votes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from math import inf
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from django.db.models import Count, Q

from gate.document import DIMENSIONS
from gate.eligibility import effective_votes, opened_pull_requests
from gate.rule import Coverage, Score
from gate.scope import Scope
from pilots.lib.database import DayOrdinal, stream
from pilots.models.cards import Thumb
from pilots.models.changes import NEEDS_READ

K = TypeVar("K", bound=Hashable)
Scores = dict[Any, list[int]]
"""Running counts of [up, down] votes, by some value."""

LABELS = {name: each.column for name, each in DIMENSIONS.items() if each.column} | {
    "watched": "card__watched",
    "reported": "reported",
}
"""The columns with few distinct values. They are counted together, as one key for each vote."""


class Cell(NamedTuple):
    """The votes in one repository that share a value, such as a day or a model's name."""

    repository: int
    value: Any


@dataclass
class Tally:
    """A window's vote counts. Every field but `dropped` covers only the counted votes."""

    dropped: Counter[int] = field(default_factory=Counter)
    by: dict[str, dict[Cell, Score]] = field(default_factory=dict)
    """Scores by `day` (an ordinal) and by each name in `LABELS`."""
    voters: list[Score] = field(default_factory=list)
    """Each voter's score."""
    voters_in: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))
    """The ids of each repository's voters."""
    first_votes: Counter[tuple[int, int]] = field(default_factory=Counter)
    """Pull requests, by their repository and the day of their first vote."""
    pull_requests: Mapping[Score, int] = field(default_factory=dict)
    cards: Mapping[Score, int] = field(default_factory=dict)
    new_cards_with_votes: int = 0
    """How many of the cards made in the window have a counted vote."""

    def scores(self, name: str) -> dict[Any, Score]:
        """The score of each value of a column, over all repositories."""
        return regroup(self.by[name], lambda cell: cell.value)


def regroup(cells: Mapping[Cell, Score], key: Callable[[Cell], K]) -> dict[K, Score]:
    groups = _scores()
    for cell, (up, down) in cells.items():
        total = groups[key(cell)]
        total[0] += up
        total[1] += down
    return {name: Score(*total) for name, total in groups.items()}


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

    # This loop is much of a large report's time. It keeps to plain lists and tuples, and looks up
    # a card's labels once, not for each of its votes.
    tally = Tally()
    by = {name: defaultdict[int, Scores](_scores) for name in ("day", *LABELS)}
    labels, users = defaultdict[Any, Scores](_scores), _scores()
    first_votes, pr_scores, card_scores = (defaultdict[Any, int](int) for _ in range(3))
    of_card = [name for name, column in LABELS.items() if column.startswith("card__")]
    of_vote = [name for name in LABELS if name not in of_card]
    card_labels, vote_labels = pick("repository", *of_card), pick(*of_vote)
    vote_of = pick("eligibility", "card", "new_card", "user", "day", "down")
    for (repository, _), its_rows in groupby(rows, pick("repository", "change")):
        voters, days = tally.voters_in[repository], by["day"][repository]
        cards: Scores = {}
        first_day, last_card = inf, None
        for row in its_rows:
            eligibility, card, is_new, user, day, down = vote_of(row)
            if eligibility:
                tally.dropped[eligibility] += 1
                continue
            if card != last_card:
                if card not in cards:
                    cards[card] = [0, 0]
                    tally.new_cards_with_votes += is_new
                last_card, score, labelled = card, cards[card], labels[card_labels(row)]
            score[down] += 1
            labelled[vote_labels(row)][down] += 1
            users[user][down] += 1
            voters.add(user)
            days[day][down] += 1
            if day < first_day:
                first_day = day
        if cards:
            ups = downs = 0
            for up, down in cards.values():
                card_scores[up, down] += 1
                ups, downs = ups + up, downs + down
            pr_scores[ups, downs] += 1
            first_votes[repository, first_day] += 1

    for (repository, *card_values), scores in labels.items():
        for vote_values, (up, down) in scores.items():
            for name, value in zip(of_card + of_vote, [*card_values, *vote_values], strict=True):
                total = by[name][repository][value]
                total[0] += up
                total[1] += down
    tally.by = {name: _cells(by_repository) for name, by_repository in by.items()}
    tally.voters = [Score(*score) for score in users.values()]
    tally.first_votes.update(first_votes)
    tally.pull_requests = {Score(*score): count for score, count in pr_scores.items()}
    tally.cards = {Score(*score): count for score, count in card_scores.items()}
    return tally


def _scores() -> Scores:
    return defaultdict(lambda: [0, 0])


def _cells(by_repository: Mapping[int, Scores]) -> dict[Cell, Score]:
    return {
        Cell(repository, value): Score(*score)
        for repository, scores in by_repository.items()
        for value, score in scores.items()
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
