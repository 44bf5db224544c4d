"""Numbers as a reader wants them."""

from decimal import Decimal


def percent(fraction: float) -> str:
    """To one decimal. A share just short of a round figure, as targets are, is not shown as it."""
    tenths = round(fraction * 1000)
    if tenths % 50 == 0 and fraction < tenths / 1000 - 1e-12:
        tenths -= 1
    return f"{tenths / 10:.1f}%"


def money(amount: Decimal) -> str:
    """In cents, or to three figures where cents would round a cost away."""
    places = max(2, 2 - amount.adjusted()) if amount else 2
    return f"{amount:,.{places}f}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
