"""Review times as people read them."""

from collections.abc import Callable

from pilots.lib.stats import MIN_CELL

TOO_FEW = f"n<{MIN_CELL}"


def duration(minutes: float) -> str:
    """Never in days, which would be ambiguous beside working time."""
    return f"{minutes:.0f} min" if minutes < 59.5 else f"{minutes / 60:,.1f} h"


def cell(value: float | None, n: int, show: Callable[[float], str] = duration) -> str:
    return TOO_FEW if value is None or n < MIN_CELL else show(value)
