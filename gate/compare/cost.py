"""What a bot cost over its spans."""

from collections.abc import Iterable
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from gate.audit.document import ComparedAudit
from gate.compare.document import BotComparison, BotCost, BotFigures, BotSpan

YEAR = timedelta(days=365.25)
SHORTEST = timedelta(days=1)
_PRECISION = Decimal("0.000001")


class Pricing(NamedTuple):
    """A bot's plan, whose parts add up, and the spend that stands in for a missing plan."""

    monthly_usd: Decimal | None = None
    seat_usd: Decimal | None = None
    """For each seat and month."""
    seats: int | None = None
    review_usd: Decimal | None = None
    spent_usd: Decimal | None = None
    """What it reported for the window's pull requests. None if any of that is unpriced."""


def cost_of(
    pricing: Pricing, spans: Iterable[BotSpan], *, reviews: int, acted_on: int
) -> BotCost | None:
    """None if the price is unknown, or if the bot was never active."""
    if (active := _time_covered(spans)) is None:
        return None
    years = Decimal(max(active, SHORTEST) / YEAR)
    parts = []
    if pricing.monthly_usd is not None:
        parts.append(pricing.monthly_usd * 12 * years)
    if pricing.seat_usd is not None:
        if pricing.seats is None:
            return None
        parts.append(pricing.seat_usd * pricing.seats * 12 * years)
    if pricing.review_usd is not None:
        parts.append(pricing.review_usd * reviews)
    if (usd := sum(parts, Decimal()) if parts else pricing.spent_usd) is None:
        return None
    return BotCost(
        basis="plan" if parts else "spend",
        usd=usd.quantize(_PRECISION),
        per_acted_on=(usd / acted_on).quantize(_PRECISION) if acted_on else None,
        per_year=(usd / years).quantize(_PRECISION),
    )


def with_audit(comparison: BotComparison, audit: ComparedAudit) -> BotComparison:
    """Add an audit that covers the compared findings, and the cost of each worth fixing."""
    shares = {bot.name: bot.worth_fixing for bot in audit.bots}

    def priced(bot: BotFigures) -> BotFigures:
        if not (cost := bot.cost) or not (share := shares.get(bot.name)) or not share.rate:
            return bot

        def each(rate: float) -> Decimal | None:
            return (cost.usd / Decimal(rate * bot.findings)).quantize(_PRECISION) if rate else None

        amounts = {
            "per_worth_fixing": each(share.rate),
            "per_worth_fixing_lower": each(share.upper),
            "per_worth_fixing_upper": each(share.lower),
        }
        return bot.model_copy(update={"cost": cost.model_copy(update=amounts)})

    return comparison.model_copy(update={"audit": audit, "bots": [*map(priced, comparison.bots)]})


def _time_covered(spans: Iterable[BotSpan]) -> timedelta | None:
    """The length of the spans' union: one plan pays for every repository at once."""
    if not (ordered := sorted(spans, key=lambda span: span.first)):
        return None
    covered, reached = timedelta(), ordered[0].first
    for span in ordered:
        covered += max(span.last, reached) - max(span.first, reached)
        reached = max(span.last, reached)
    return covered
