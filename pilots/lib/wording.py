"""Format numbers, lists and times for people."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

MOST_NAMED = 5


def percent(fraction: float) -> str:
    """Format to one decimal. It never rounds up to a multiple of 5%, which may be a target."""
    tenths = round(fraction * 1000)
    if tenths % 50 == 0 and fraction < tenths / 1000 - 1e-12:
        tenths -= 1
    return f"{tenths / 10:.1f}%"


def money(amount: Decimal) -> str:
    """Format to cents, or to three significant figures if the amount is small."""
    places = max(2, 2 - amount.adjusted()) if amount else 2
    return f"{amount:,.{places}f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = MOST_NAMED) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def moment(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M} UTC"
