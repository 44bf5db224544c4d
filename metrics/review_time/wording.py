"""Format review times for display."""

from collections.abc import Callable, Iterator

from metrics.review_time.aggregates import Outcomes
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import counted

TOO_FEW = f"n<{MIN_CELL}"


def duration(minutes: float) -> str:
    """Format as minutes or hours. Days would be ambiguous next to working time."""
    return f"{minutes:.0f} min" if minutes < 59.5 else f"{minutes / 60:,.1f} h"


def cell(value: float | None, n: int, show: Callable[[float], str] = duration) -> str:
    return TOO_FEW if value is None or n < MIN_CELL else show(value)


def caveats(skipped: int, *periods: Outcomes) -> Iterator[str]:
    """Yield a sentence for each thing that the figures of these periods leave out."""
    if skipped:
        yield f"Skipped {counted(skipped, 'pull request')} that GitHub could not return."
    for outcomes in periods:
        if 2 * (closed := outcomes.approved_then_closed or 0) > outcomes.approved:
            yield (
                f"Most approved pull requests ({closed:,} of {outcomes.approved:,}) were closed "
                "without a merge. If a queue such as bors landed them, GitHub does not show it, "
                "and the merge counts and times leave them out."
            )
            break
