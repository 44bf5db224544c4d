"""The figures of a set of pull requests."""

from collections import Counter
from collections.abc import Iterable, Sequence

from graft.core.stats import percentile
from graft.core.validation import Document
from metrics.review_time.timing import StartBasis, State, Timing
from pilots.models.changes import AuthorKind


class Spread(Document):
    """Percentiles, interpolated linearly. They are null where `n` is 0."""

    n: int
    median: float | None = None
    p75: float | None = None
    p90: float | None = None


class Outcomes(Document):
    """What became of the pull requests, including those that no median holds."""

    prs: int
    approved: int
    waiting: int
    """Open, ready for review, and not approved."""
    never_reviewed: int
    """Merged or closed with no review that counts."""
    merged: int
    merged_without_review: int
    merged_without_approval: int
    still_open: int


class Figures(Outcomes):
    minutes_to_first_approval: Spread
    minutes_to_merge: Spread
    working_minutes_to_first_approval: Spread
    working_minutes_to_merge: Spread
    review_rounds: Spread
    """Of the pull requests that had a review."""
    self_approvals: int
    bot_approvals: int
    approved_before_start: int
    start_basis: dict[str, int]


class Aggregates(Document):
    all: Figures
    agent: Figures
    human: Figures


def aggregate(timings: Sequence[Timing]) -> Aggregates:
    return Aggregates(**{name: _figures(group) for name, group in by_author(timings).items()})


def by_author(timings: Sequence[Timing]) -> dict[str, Sequence[Timing]]:
    kinds = {kind: [pr for pr in timings if pr.author_kind == kind] for kind in AuthorKind.values}
    return {"all": timings, **kinds}


def known(values: Iterable[float | None]) -> list[float]:
    """The values that there are, in order."""
    return sorted(value for value in values if value is not None)


def spread(ordered: Sequence[float]) -> Spread:
    if not ordered:
        return Spread(n=0)
    median, p75, p90 = (percentile(ordered, fraction) for fraction in (0.5, 0.75, 0.9))
    return Spread(n=len(ordered), median=median, p75=p75, p90=p90)


def outcomes(timings: Sequence[Timing]) -> Outcomes:
    states = Counter(pr.state for pr in timings)
    unapproved = Counter(pr.state for pr in timings if pr.minutes_to_first_approval is None)
    unreviewed = Counter(pr.state for pr in timings if not pr.review_rounds)
    return Outcomes(
        prs=len(timings),
        approved=len(timings) - unapproved.total(),
        waiting=unapproved[State.OPEN],
        never_reviewed=unreviewed[State.MERGED] + unreviewed[State.CLOSED],
        merged=states[State.MERGED],
        merged_without_review=unreviewed[State.MERGED],
        merged_without_approval=unapproved[State.MERGED],
        still_open=states[State.OPEN] + states[State.DRAFT],
    )


def _figures(timings: Sequence[Timing]) -> Figures:
    bases = Counter(pr.start_basis for pr in timings)
    return Figures(
        **dict(outcomes(timings)),
        minutes_to_first_approval=spread(known(pr.minutes_to_first_approval for pr in timings)),
        minutes_to_merge=spread(known(pr.minutes_to_merge for pr in timings)),
        working_minutes_to_first_approval=spread(
            known(pr.working_minutes_to_first_approval for pr in timings)
        ),
        working_minutes_to_merge=spread(known(pr.working_minutes_to_merge for pr in timings)),
        review_rounds=spread(known(pr.review_rounds or None for pr in timings)),
        self_approvals=sum(pr.self_approvals for pr in timings),
        bot_approvals=sum(pr.bot_approvals for pr in timings),
        approved_before_start=sum(pr.approved_before_start for pr in timings),
        start_basis={basis: bases[basis] for basis in StartBasis.values},
    )
