"""Format a run's figures for the terminal."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from metrics.review_time.aggregates import Aggregates, Figures, Spread
from metrics.review_time.measurement import Measurement
from metrics.review_time.wording import TOO_FEW, caveats, cell, duration
from pilots.lib.markdown import table

HEADER = ["", "All", "Agent", "Human"]


def summarise(run: Measurement) -> str:
    base = f" against {run.base}" if run.base else ""
    opened = f"opened{base} from {run.since} to before {run.until}"
    parts = [f"{run.repository}: pull requests {opened}"]
    if run.aggregates.all.prs:
        parts.append(table(HEADER, rows(run.aggregates, working=bool(run.working_hours))))
    else:
        parts.append(f"There are none. Check the dates{' and the branch' if base else ''}.")
    parts += caveats(run.skipped, run.aggregates.all)
    if run.working_hours:
        parts.append(f"Working hours: {run.working_hours}")
    stored = f"Stored as {run.period} run {run.run}" if run.run else "Dry run: nothing was stored"
    parts.append(f"{stored}. Requests to GitHub: {run.requests:,}.")
    return "\n\n".join(parts)


def rows(aggregates: Aggregates, *, working: bool) -> Iterator[list[str]]:
    """The table under `HEADER`, in plain text."""
    groups: list[Figures] = [aggregates.all, aggregates.agent, aggregates.human]

    def count(label: str, key: str) -> list[str]:
        return [label, *(f"{attrgetter(key)(group):,}" for group in groups)]

    def spread(label: str, key: str, show: Callable[[float], str] = duration) -> list[str]:
        return [label, *(_percentiles(getattr(group, key), show) for group in groups)]

    yield count("Pull requests", "prs")
    yield spread("To first approval: median, p75, p90", "minutes_to_first_approval")
    if working:
        yield spread("  in working hours", "working_minutes_to_first_approval")
    yield count("  approved", "approved")
    yield count("  approved before the clock started", "approved_before_start")
    yield count("  still waiting", "waiting")
    yield count("  never reviewed", "never_reviewed")
    yield spread("To merge: median, p75, p90", "minutes_to_merge")
    if working:
        yield spread("  in working hours", "working_minutes_to_merge")
    yield count("  merged", "merged")
    yield count("  merged without review", "merged_without_review")
    yield count("  merged without approval", "merged_without_approval")
    yield count("  still open", "still_open")
    yield spread("Review rounds: median, p75, p90", "review_rounds", lambda n: f"{round(n, 1):g}")
    yield count("Ignored approvals: by the author", "self_approvals")
    yield count("  by bots and agents", "bot_approvals")


def _percentiles(spread: Spread, show: Callable[[float], str]) -> str:
    cells = [cell(value, spread.n, show) for value in (spread.median, spread.p75, spread.p90)]
    return TOO_FEW if TOO_FEW in cells else ", ".join(cells)
