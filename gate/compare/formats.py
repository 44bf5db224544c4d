"""Format the comparison's figures for people."""

from datetime import date
from decimal import Decimal

from gate.compare.document import OwnerFigures, PairDifference
from pilots.lib.wording import money


def whole_percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def interval_text(owner: OwnerFigures) -> str:
    rate = owner.acted_on
    return (
        "" if rate.rate is None else f"{whole_percent(rate.lower)} to {whole_percent(rate.upper)}"
    )


def gap_text(gap: PairDifference, scale: int = 1) -> str:
    """Format a gap, such as `+12 (+3 to +21)`. A `scale` of 100 turns a share into points."""

    def signed(value: float | None) -> str:
        scaled = (value or 0) * scale
        # Show a decimal below 1, so that an interval which excludes zero does not seem to touch it.
        return (
            f"{scaled:+,.{1 if 0 < abs(scaled) < 1 else 0}f}".replace("-", "−") if scaled else "0"
        )

    if gap.difference is None:
        return "–"
    return f"{signed(gap.difference)} ({signed(gap.lower)} to {signed(gap.upper)})"


def per_100_text(acted_on: float, prs: int) -> str:
    if not prs:
        return "–"
    per_100 = 100 * acted_on / prs
    return f"{per_100:,.{1 if 0 < per_100 < 10 else 0}f}"


def minutes_text(minutes: float | None) -> str:
    if minutes is None:
        return "–"
    return f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:,.0f} h"


def day_text(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def dollars(usd: Decimal | None) -> str:
    return "–" if usd is None else f"${money(usd)}"
