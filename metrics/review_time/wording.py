"""Format review times for display."""

from collections.abc import Callable

from pilots.lib.stats import MIN_CELL

TOO_FEW = f"n<{MIN_CELL}"


def duration(minutes: float) -> str:
    """Format as minutes or hours. Days would be ambiguous next to working time."""
    return f"{minutes:.0f} min" if minutes < 59.5 else f"{minutes / 60:,.1f} h"


def cell(value: float | None, n: int, show: Callable[[float], str] = duration) -> str:
    return TOO_FEW if value is None or n < MIN_CELL else show(value)
