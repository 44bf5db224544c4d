"""Shadow against baseline review time as text, shared by the Markdown and the console."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from metrics.review_time.aggregates import Outcomes, Spread
from metrics.review_time.comparison import PeriodComparison, ReviewTime, Shift, TargetStatus
from metrics.review_time.selection import NotCompared
from metrics.review_time.wording import TOO_FEW, caveats, cell, duration
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import listed

AUTHORS = ("all", "agent", "human")
INDICATIVE = "The bot blocks nothing in shadow mode, so a change may have other causes."
TARGET_STATUS = {
    TargetStatus.MET: "met",
    TargetStatus.MISSED: "missed",
    TargetStatus.UNDECIDED: "not settled by this data",
    TargetStatus.NO_DATA: f"too few approvals to tell ({TOO_FEW})",
}
WHY_NOT_COMPARED = {
    NotCompared.NO_BASELINE: "no baseline run",
    NotCompared.NO_SHADOW: "no shadow run in this window",
    NotCompared.DIFFERENT_SCHEDULES: (
        "runs taken under different working hours; take the older again"
    ),
    NotCompared.DIFFERENT_BASES: "runs taken for different base branches",
    NotCompared.PERIODS_OVERLAP: "the baseline does not end before the shadow period starts",
}


class Median(NamedTuple):
    period: str
    minutes: float
    """0 where there are too few to show."""
    text: str
    sample: str
    """The sample size, and how many pull requests were left out."""


class ReviewTimeRow(NamedTuple):
    label: str
    medians: tuple[Median, Median]
    change: str
    interval: str


def groups(section: ReviewTime) -> dict[str, PeriodComparison]:
    """The comparison for each kind of author. Empty if no repository could be compared."""
    return {name: group for name in AUTHORS if (group := getattr(section, name))}


def rows(by_author: Mapping[str, PeriodComparison]) -> Iterator[ReviewTimeRow]:
    for name, group in by_author.items():
        rest = _unapproved(group.baseline), _unapproved(group.shadow)
        yield _row(f"First approval, {name}", group.minutes_to_first_approval, *rest)
        worked = group.working_minutes_to_first_approval
        if worked.baseline.n or worked.shadow.n:
            yield _row("… in working hours", worked)
    if every := by_author.get("all"):
        rest = f"; {every.baseline.still_open:,} open", f"; {every.shadow.still_open:,} open"
        yield _row("Merge, all", every.minutes_to_merge, *rest)


def target(change: float) -> str:
    return f"Target for agent pull requests, {-change:.0%} faster to first approval:"


def fewer_approved(by_author: Mapping[str, PeriodComparison]) -> str:
    names = ", ".join(name for name, group in by_author.items() if group.fewer_approved)
    return names and (
        f"A smaller share of pull requests was approved than before ({names}). "
        "The medians leave out the rest, so they may flatter the pilot."
    )


def days_unread(section: ReviewTime) -> str:
    days = max((r.days_unread for r in section.repositories if not r.not_compared), default=0)
    remedy = "take them again with `graft baseline --period shadow`"
    return f"The shadow runs miss up to {days:,} of the window's days: {remedy}." if days else ""


def not_compared(section: ReviewTime) -> Iterator[str]:
    """A plain-text sentence for each reason why repositories or pull requests were left out."""
    by_reason = defaultdict(list)
    for runs in section.repositories:
        if runs.not_compared:
            by_reason[runs.not_compared].append(runs.full_name)
    for reason, names in by_reason.items():
        yield f"Not compared: {listed(names)} ({WHY_NOT_COMPARED[reason]})."
    if every := section.all:
        skipped = sum(runs.skipped for runs in section.repositories if not runs.not_compared)
        yield from caveats(skipped, every.baseline, every.shadow)


def _unapproved(outcomes: Outcomes) -> str:
    return f"; {outcomes.waiting:,} waiting, {outcomes.never_reviewed:,} never reviewed"


def _row(label: str, shift: Shift, before: str = "", after: str = "") -> ReviewTimeRow:
    medians = _median("Baseline", shift.baseline, before), _median("Shadow", shift.shadow, after)
    return ReviewTimeRow(label, medians, *_change(shift))


def _median(period: str, spread: Spread, left_out: str) -> Median:
    minutes = (spread.median or 0) if spread.n >= MIN_CELL else 0
    return Median(period, minutes, cell(spread.median, spread.n), f"of {spread.n:,}{left_out}")


def _change(shift: Shift) -> tuple[str, str]:
    if min(shift.baseline.n, shift.shadow.n) < MIN_CELL or not shift.minutes_interval:
        return TOO_FEW, ""
    if shift.change is not None and (bounds := shift.change_interval):
        return f"{shift.change:+z.0%}", f"{bounds.lower:+z.0%} to {bounds.upper:+z.0%}"
    # The baseline may be 0 minutes, so give the difference in place of a percentage.
    difference = (shift.shadow.median or 0) - (shift.baseline.median or 0)
    bounds = shift.minutes_interval
    return _signed(difference), f"{_signed(bounds.lower)} to {_signed(bounds.upper)}"


def _signed(minutes: float) -> str:
    return f"{'-' if minutes < 0 else '+'}{duration(abs(minutes))}"
