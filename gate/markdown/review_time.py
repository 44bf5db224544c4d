"""The report's section on review time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from graft.core.markdown import escape, table
from graft.core.stats import MIN_CELL
from metrics.review_time.aggregates import Outcomes, Spread
from metrics.review_time.comparison import (
    Comparison,
    RepositoryRuns,
    ReviewTime,
    Shift,
    Standing,
)
from metrics.review_time.selection import Obstacle
from metrics.review_time.wording import TOO_FEW, cell, duration

MOST_NAMES = 5
STANDINGS = {
    Standing.MET: "met",
    Standing.MISSED: "missed",
    Standing.UNDECIDED: "not settled by this data",
    Standing.NO_DATA: f"too few approvals to tell ({TOO_FEW})",
}
OBSTACLES = {
    Obstacle.NO_BASELINE: "no baseline run",
    Obstacle.NO_SHADOW: "no shadow run in this window",
    Obstacle.DIFFERENT_SCHEDULES: "runs taken under different working hours; take the older again",
    Obstacle.DIFFERENT_BASES: "runs taken for different base branches",
    Obstacle.PERIODS_OVERLAP: "the baseline does not end before the shadow period starts",
}


def render(section: ReviewTime) -> str:
    parts = ["## Review time (indicative)"]
    if section.all and section.agent and section.human:
        groups = {"all": section.all, "agent": section.agent, "human": section.human}
        compared = [runs for runs in section.repositories if not runs.not_compared]
        count = len(compared)
        parts += [
            f"Medians over {count} {'repository' if count == 1 else 'repositories'}. The bot "
            "blocks nothing in shadow mode, so a change may have other causes.",
            table(["Time to", "Baseline", "Shadow", "Change (95% interval)"], _rows(groups)),
            f"Target for agent pull requests, {-section.agent_target:.0%} faster to first "
            f"approval: **{STANDINGS[section.agent_standing]}**.",
        ]
        if fewer := [name for name, group in groups.items() if group.fewer_approved]:
            parts.append(
                f"A smaller share of pull requests was approved than before ({', '.join(fewer)}). "
                "The medians leave out the rest, so they may flatter the pilot."
            )
        if unread := max(runs.days_unread for runs in compared):
            parts.append(
                f"The shadow runs miss up to {unread:,} of the window's days: take them again "
                "with `graft baseline --period shadow`."
            )
    else:
        parts.append(f"No data. Take both periods of a repository with `{section.supplied_by}`.")
    if left_out := list(_left_out(section.repositories)):
        parts.append("\n".join(left_out))
    return "\n\n".join(parts)


def _rows(groups: dict[str, Comparison]) -> Iterator[list[str]]:
    for name, group in groups.items():
        rest = _unapproved(group.baseline), _unapproved(group.shadow)
        yield _row(f"First approval, {name}", group.minutes_to_first_approval, *rest)
        worked = group.working_minutes_to_first_approval
        if worked.baseline.n or worked.shadow.n:
            yield _row("… in working hours", worked)
    every = groups["all"]
    rest = f"; {every.baseline.still_open:,} open", f"; {every.shadow.still_open:,} open"
    yield _row("Merge, all", every.minutes_to_merge, *rest)


def _unapproved(outcomes: Outcomes) -> str:
    return f"; {outcomes.waiting:,} waiting, {outcomes.never_reviewed:,} never reviewed"


def _row(label: str, shift: Shift, before: str = "", after: str = "") -> list[str]:
    return [label, _median(shift.baseline, before), _median(shift.shadow, after), _change(shift)]


def _median(spread: Spread, left_out: str) -> str:
    return f"{cell(spread.median, spread.n)} (of {spread.n:,}{left_out})"


def _change(shift: Shift) -> str:
    if min(shift.baseline.n, shift.shadow.n) < MIN_CELL or not shift.minutes_interval:
        return TOO_FEW
    if shift.change is not None and (bounds := shift.change_interval):
        return f"{shift.change:+z.0%} ({bounds.lower:+z.0%} to {bounds.upper:+z.0%})"
    # A share of a baseline that may be 0 minutes means nothing.
    difference = (shift.shadow.median or 0) - (shift.baseline.median or 0)
    bounds = shift.minutes_interval
    return f"{_signed(difference)} ({_signed(bounds.lower)} to {_signed(bounds.upper)})"


def _signed(minutes: float) -> str:
    return f"{'-' if minutes < 0 else '+'}{duration(abs(minutes))}"


def _left_out(repositories: Sequence[RepositoryRuns]) -> Iterator[str]:
    by_obstacle = defaultdict(list)
    for runs in repositories:
        if runs.not_compared:
            by_obstacle[runs.not_compared].append(escape(runs.full_name))
    for obstacle, names in by_obstacle.items():
        more = f" and {len(names) - MOST_NAMES} more" if len(names) > MOST_NAMES else ""
        yield f"- Not compared: {', '.join(names[:MOST_NAMES])}{more} ({OBSTACLES[obstacle]})."
