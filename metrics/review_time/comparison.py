"""Compare review time during the pilot with the baseline. It never affects the verdict."""

from collections.abc import Collection, Sequence
from datetime import date
from enum import StrEnum
from typing import Literal

from metrics.models import ReviewTimePR, ReviewTimeRun
from metrics.review_time.aggregates import (
    SAMPLED,
    Outcomes,
    Spread,
    TimingSample,
    outcomes,
    samples,
    spread,
)
from metrics.review_time.bootstrap import median_change
from metrics.review_time.selection import NotCompared, Runs, runs_for_report
from pilots.lib.database import stream
from pilots.lib.stats import MIN_CELL, Interval, newcombe
from pilots.lib.validation import Document
from pilots.lib.window import Window

AGENT_TARGET = -0.5
"""Agents' pull requests should reach their first approval in at most half the time."""

COMMAND = "graft baseline --repo OWNER/NAME --from DATE --to DATE --period baseline|shadow"


class Bounds(Document):
    lower: float
    upper: float


class Shift(Document):
    """One duration in both periods. Intervals need 5 observations in each."""

    baseline: Spread
    shadow: Spread
    change: float | None = None
    """The median's relative change: -0.5 is half as long."""
    change_interval: Bounds | None = None
    minutes_interval: Bounds | None = None
    """The interval of the shadow median minus the baseline median."""


class PeriodComparison(Document):
    baseline: Outcomes
    shadow: Outcomes
    fewer_approved: bool
    """The share approved fell significantly, so the shadow median may omit the slow ones."""
    minutes_to_first_approval: Shift
    minutes_to_merge: Shift
    working_minutes_to_first_approval: Shift
    working_minutes_to_merge: Shift


class TargetStatus(StrEnum):
    MET = "met"
    MISSED = "missed"
    UNDECIDED = "undecided"
    NO_DATA = "no_data"


class Days(Document):
    since: date
    until: date


class RepositoryRuns(Document):
    installation: int
    repository: int
    full_name: str
    baseline: Days | None
    shadow: Days | None
    days_unread: int
    """The days of the report's window that the shadow run does not cover."""
    not_compared: NotCompared | None
    skipped: int = 0
    """The pull requests of both runs that GitHub could not return."""


class ReviewTime(Document):
    indicative: Literal[True] = True
    supplied_by: str | None = None
    """The command to run, where there is nothing to compare."""
    all: PeriodComparison | None = None
    agent: PeriodComparison | None = None
    human: PeriodComparison | None = None
    agent_target: float = AGENT_TARGET
    agent_standing: TargetStatus = TargetStatus.NO_DATA
    repositories: list[RepositoryRuns] = []


def compare_review_time(repository_ids: Collection[int], window: Window) -> ReviewTime:
    """Pool the repositories that have both runs, using shadow pull requests in the window only."""
    chosen = runs_for_report(repository_ids, window)
    repositories = [_describe(runs, window) for runs in chosen]
    pairs = [runs for runs in chosen if not runs.not_compared]
    if not pairs:
        return ReviewTime(supplied_by=COMMAND, repositories=repositories)

    baseline = ReviewTimePR.objects.filter(run__in=[runs.baseline for runs in pairs])
    shadow = ReviewTimePR.objects.filter(
        window.holds("opened_at"), run__in=[runs.shadow for runs in pairs]
    )
    before, after = (samples(stream(prs.values_list(*SAMPLED))) for prs in (baseline, shadow))
    groups = {name: compare(before[name], after[name]) for name in before}
    return ReviewTime(
        all=groups["all"],
        agent=groups["agent"],
        human=groups["human"],
        agent_standing=target_status(groups["agent"]),
        repositories=repositories,
    )


def compare(baseline: TimingSample, shadow: TimingSample) -> PeriodComparison:
    def shift(duration: str) -> Shift:
        return _shift(baseline.minutes[duration], shadow.minutes[duration])

    before, after = outcomes(baseline), outcomes(shadow)
    return PeriodComparison(
        baseline=before,
        shadow=after,
        fewer_approved=share_fell(before.approved, before.prs, after.approved, after.prs),
        minutes_to_first_approval=shift("minutes_to_first_approval"),
        minutes_to_merge=shift("minutes_to_merge"),
        working_minutes_to_first_approval=shift("working_minutes_to_first_approval"),
        working_minutes_to_merge=shift("working_minutes_to_merge"),
    )


def target_status(agents: PeriodComparison) -> TargetStatus:
    """Judge the target. It is met or missed only if the whole interval is on one side of it."""
    shift = agents.minutes_to_first_approval
    if min(shift.baseline.n, shift.shadow.n) < MIN_CELL:
        return TargetStatus.NO_DATA
    if shift.change_interval and shift.change_interval.lower > AGENT_TARGET:
        return TargetStatus.MISSED
    if shift.change_interval and shift.change_interval.upper <= AGENT_TARGET:
        return TargetStatus.UNDECIDED if agents.fewer_approved else TargetStatus.MET
    return TargetStatus.UNDECIDED


def _shift(before: Sequence[float], after: Sequence[float]) -> Shift:
    old, new = spread(before), spread(after)
    change = new.median / old.median - 1 if old.median and new.median is not None else None
    if min(old.n, new.n) < MIN_CELL:
        return Shift(baseline=old, shadow=new, change=change)
    intervals = median_change(before, after)
    return Shift(
        baseline=old,
        shadow=new,
        change=change,
        change_interval=None if change is None else _bounds(intervals.relative),
        minutes_interval=_bounds(intervals.difference),
    )


def _bounds(interval: Interval | None) -> Bounds | None:
    return Bounds(lower=interval.lower, upper=interval.upper) if interval else None


def share_fell(part: int, whole: int, later_part: int, later_whole: int) -> bool:
    """Whether Newcombe's 95% interval for the fall in a share lies above 0."""
    return bool(whole and later_whole) and newcombe(part, whole, later_part, later_whole).lower > 0


def _describe(runs: Runs, window: Window) -> RepositoryRuns:
    return RepositoryRuns(
        installation=runs.repository.installation_id,
        repository=runs.repository.pk,
        full_name=runs.repository.full_name,
        baseline=_days(runs.baseline),
        shadow=_days(runs.shadow),
        days_unread=window.days - (runs.shadow.days_read(window) if runs.shadow else 0),
        not_compared=runs.not_compared,
        skipped=sum(run.skipped for run in (runs.baseline, runs.shadow) if run),
    )


def _days(run: ReviewTimeRun | None) -> Days | None:
    return Days(since=run.since, until=run.until) if run else None
