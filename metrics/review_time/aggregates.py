"""Counts and percentiles over a set of timed pull requests."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from metrics.review_time.timing import StartBasis, TimedState, Timing
from pilots.lib.stats import percentile
from pilots.lib.validation import Document
from pilots.models.changes import AuthorKind

DURATIONS = (
    "minutes_to_first_approval",
    "minutes_to_merge",
    "working_minutes_to_first_approval",
    "working_minutes_to_merge",
)
SAMPLED = ("author_kind", "state", "review_rounds", "never_ready", *DURATIONS)


class Spread(Document):
    """Percentiles, interpolated linearly. They are null where `n` is 0."""

    n: int
    median: float | None = None
    p75: float | None = None
    p90: float | None = None


class Outcomes(Document):
    """Counts by outcome, including the unfinished pull requests that the medians leave out."""

    prs: int
    approved: int
    waiting: int
    """Open, ready for review, and not approved."""
    never_reviewed: int
    """Merged or closed with no review that counts. A draft that was never ready is left out."""
    merged: int
    merged_without_review: int
    merged_without_approval: int
    still_open: int
    approved_then_closed: int | None = None
    """Approved, then closed unmerged. Null in figures stored by a version that did not count it."""


class Figures(Outcomes):
    minutes_to_first_approval: Spread
    minutes_to_merge: Spread
    working_minutes_to_first_approval: Spread
    working_minutes_to_merge: Spread
    review_rounds: Spread
    """Over the pull requests that had a review."""
    self_approvals: int
    bot_approvals: int
    approved_before_start: int
    start_basis: dict[str, int]


class Aggregates(Document):
    all: Figures
    agent: Figures
    human: Figures


class OutcomeKey(NamedTuple):
    state: str
    approved: bool
    unreviewed: bool
    """It was ready for review at some time, and got none."""


class TimingSample(NamedTuple):
    """The outcome counts and durations of a group of pull requests."""

    counts: Counter[OutcomeKey]
    minutes: dict[str, list[float]]
    """The sorted, non-null values of each of `DURATIONS`."""


def aggregate(timings: Sequence[Timing]) -> Aggregates:
    figures = {
        name: _figures(sample, [pr for pr in timings if name in ("all", pr.author_kind)])
        for name, sample in by_author(timings).items()
    }
    return Aggregates(**figures)


def by_author(timings: Iterable[Timing]) -> dict[str, TimingSample]:
    return samples(map(attrgetter(*SAMPLED), timings))


def samples(rows: Iterable[tuple[Any, ...]]) -> dict[str, TimingSample]:
    """Fold rows of the `SAMPLED` fields into samples of all, agents' and humans' pull requests."""
    # A report may read a million, so each row only adds its durations to one flat list.
    groups: dict[tuple[str, str, bool, bool], list[float | None]] = defaultdict(list)
    for row in rows:
        groups[row[0], row[1], row[4] is not None, not (row[2] or row[3])] += row[4:]

    found = {
        name: TimingSample(Counter(), {duration: [] for duration in DURATIONS})
        for name in ("all", *AuthorKind.values)
    }
    for (kind, state, approved, unreviewed), flat in groups.items():
        columns = [sorted_values(flat[index :: len(DURATIONS)]) for index in range(len(DURATIONS))]
        for sample in (found["all"], found[kind]):
            sample.counts[OutcomeKey(state, approved, unreviewed)] += len(flat) // len(DURATIONS)
            for minutes, column in zip(sample.minutes.values(), columns, strict=True):
                minutes += column
                minutes.sort()
    return found


def sorted_values(values: Iterable[float | None]) -> list[float]:
    return sorted([value for value in values if value is not None])


def spread(ordered: Sequence[float]) -> Spread:
    if not ordered:
        return Spread(n=0)
    median, p75, p90 = (percentile(ordered, fraction) for fraction in (0.5, 0.75, 0.9))
    return Spread(n=len(ordered), median=median, p75=p75, p90=p90)


def outcomes(sample: TimingSample) -> Outcomes:
    states, unapproved, unreviewed = Counter[str](), Counter[str](), Counter[str]()
    for key, count in sample.counts.items():
        states[key.state] += count
        unapproved[key.state] += 0 if key.approved else count
        unreviewed[key.state] += count if key.unreviewed else 0
    return Outcomes(
        prs=states.total(),
        approved=states.total() - unapproved.total(),
        waiting=unapproved[TimedState.OPEN],
        never_reviewed=unreviewed[TimedState.MERGED] + unreviewed[TimedState.CLOSED],
        merged=states[TimedState.MERGED],
        merged_without_review=unreviewed[TimedState.MERGED],
        merged_without_approval=unapproved[TimedState.MERGED],
        still_open=states[TimedState.OPEN] + states[TimedState.DRAFT],
        approved_then_closed=states[TimedState.CLOSED] - unapproved[TimedState.CLOSED],
    )


def _figures(sample: TimingSample, timings: Sequence[Timing]) -> Figures:
    bases = Counter(pr.start_basis for pr in timings)
    return Figures(
        **dict(outcomes(sample)),
        **{duration: spread(minutes) for duration, minutes in sample.minutes.items()},
        review_rounds=spread(sorted_values(pr.review_rounds or None for pr in timings)),
        self_approvals=sum(pr.self_approvals for pr in timings),
        bot_approvals=sum(pr.bot_approvals for pr in timings),
        approved_before_start=sum(pr.approved_before_start for pr in timings),
        start_basis={basis: bases[basis] for basis in StartBasis.values},
    )
