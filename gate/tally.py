"""Count a window's votes in one pass. Memory grows with voters and days, not with votes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from sys import maxsize
from typing import Any

from django.db.models import Count, Q

from gate.document import DIMENSIONS
from gate.eligibility import effective_votes, opened_pull_requests
from gate.rule import Coverage, Score
from gate.scope import Scope
from pilots.lib.database import DayOrdinal, stream
from pilots.models.cards import Thumb
from pilots.models.changes import NEEDS_READ

RunningScores = dict[Any, list[int]]
"""Running counts of [up, down] votes, by some value."""

LABELS = {name: each.column for name, each in DIMENSIONS.items() if each.column} | {
    "watched": "card__watched",
    "reported": "reported",
}
"""The columns with few distinct values. They are counted together, as one key for each vote."""


def _scores() -> RunningScores:
    return defaultdict(lambda: [0, 0])


@dataclass
class RepositoryTally:
    """The counted votes of one repository."""

    by: dict[str, RunningScores] = field(default_factory=lambda: defaultdict(_scores))
    """Counts by `day` (an ordinal) and by each name in `LABELS`."""
    voters: set[int] = field(default_factory=set)
    first_votes: Counter[int] = field(default_factory=Counter)
    """Pull requests, by the day of their first vote."""

    @cached_property
    def score(self) -> Score:
        return Score.total(self.by["day"].values())


@dataclass
class Tally:
    """A window's vote counts. Every field but `dropped` covers only the counted votes."""

    dropped: Counter[int] = field(default_factory=Counter)
    repositories: dict[int, RepositoryTally] = field(default_factory=dict)
    """By id, those that have a counted vote."""
    voters: list[Score] = field(default_factory=list)
    """Each voter's score."""
    pull_requests: Mapping[Score, int] = field(default_factory=dict)
    cards: Mapping[Score, int] = field(default_factory=dict)
    new_cards_with_votes: int = 0
    """How many of the cards made in the window have a counted vote."""

    def scores(self, name: str) -> dict[Any, Score]:
        """The score of each value of a column, over all repositories."""
        return scores_by(name, self.repositories.values())


def scores_by(name: str, repositories: Iterable[RepositoryTally]) -> dict[Any, Score]:
    """The score of each value of a column, over some repositories."""
    totals = _scores()
    for repository in repositories:
        for value, (up, down) in repository.by[name].items():
            total = totals[value]
            total[0] += up
            total[1] += down
    return {value: Score(*total) for value, total in totals.items()}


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
    repositories = defaultdict[int, RepositoryTally](RepositoryTally)
    labels, users = defaultdict[Any, RunningScores](_scores), _scores()
    pr_scores, card_scores = defaultdict[Any, int](int), defaultdict[Any, int](int)
    of_card = [name for name, column in LABELS.items() if column.startswith("card__")]
    of_vote = [name for name in LABELS if name not in of_card]
    card_labels, vote_labels = pick("repository", *of_card), pick(*of_vote)
    vote_of = pick("eligibility", "card", "new_card", "user", "day", "down")
    for (repository, _), its_rows in groupby(rows, pick("repository", "change")):
        its_repository = repositories[repository]
        voters, days = its_repository.voters, its_repository.by["day"]
        cards: RunningScores = {}
        first_day, last_card = maxsize, None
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
            its_repository.first_votes[first_day] += 1

    for (repository, *card_values), scores in labels.items():
        for vote_values, (up, down) in scores.items():
            for name, value in zip(of_card + of_vote, [*card_values, *vote_values], strict=True):
                total = repositories[repository].by[name][value]
                total[0] += up
                total[1] += down
    tally.repositories = {pk: each for pk, each in repositories.items() if each.voters}
    tally.voters = [Score(*score) for score in users.values()]
    tally.pull_requests = {Score(*score): count for score, count in pr_scores.items()}
    tally.cards = {Score(*score): count for score, count in card_scores.items()}
    return tally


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
