"""Compute what a bot cost while it was active."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from gate.audit.document import ComparedAudit
from gate.compare.document import BotComparison, BotCost, BotFigures, BotSpan

YEAR = timedelta(days=365.25)
SHORTEST = timedelta(days=1)
_PRECISION = Decimal("0.000001")


class Pricing(NamedTuple):
    """What one team pays for a bot: the sum of its plan's parts, or else its reported spend."""

    monthly_usd: Decimal | None = None
    seat_usd: Decimal | None = None
    """For each seat and month."""
    seats: int | None = None
    review_usd: Decimal | None = None
    spent_usd: Decimal | None = None
    """What it reported for the window's pull requests. None if any of that is unpriced."""
    spent_over: Sequence[BotSpan] = ()
    """The period of that spend. It can exceed the bot's spans, if the bot ran but stayed silent."""
    repositories: Collection[str] | None = None
    """The team's. None means all."""


def cost_of(
    plans: Sequence[Pricing], spans: Sequence[BotSpan], *, reviews: Mapping[str, int], acted_on: int
) -> BotCost | None:
    """Add up what each team paid while the bot was active. `reviews` is a count by repository.

    None if a team's cost is unknown, or if only some teams have a plan.
    """
    costs = [_team_cost(pricing, spans, reviews) for pricing in plans]
    known = [cost for cost in costs if cost]
    if len(known) < len(costs) or len({cost.basis for cost in known}) != 1:
        return None
    usd = sum((cost.usd for cost in known), Decimal())
    return BotCost(
        basis=known[0].basis,
        usd=usd.quantize(_PRECISION),
        per_acted_on=(usd / acted_on).quantize(_PRECISION) if acted_on else None,
        per_year=sum((cost.per_year for cost in known), Decimal()).quantize(_PRECISION),
    )


def _team_cost(
    pricing: Pricing, spans: Sequence[BotSpan], reviews: Mapping[str, int]
) -> BotCost | None:
    if pricing.repositories is not None:
        spans = [span for span in spans if span.repository in pricing.repositories]
    if not spans:
        return None
    years, parts = _years_covered(spans), []
    if pricing.monthly_usd is not None:
        parts.append(pricing.monthly_usd * 12 * years)
    if pricing.seat_usd is not None:
        if pricing.seats is None:
            return None
        parts.append(pricing.seat_usd * pricing.seats * 12 * years)
    if pricing.review_usd is not None:
        parts.append(pricing.review_usd * sum(reviews[span.repository] for span in spans))
    if parts:
        usd = sum(parts, Decimal())
        return BotCost(basis="plan", usd=usd, per_acted_on=None, per_year=usd / years)
    if (spent := pricing.spent_usd) is None:
        return None
    years = _years_covered([*spans, *pricing.spent_over])
    return BotCost(basis="spend", usd=spent, per_acted_on=None, per_year=spent / years)


def with_audit(comparison: BotComparison, audit: ComparedAudit) -> BotComparison:
    """Attach the audit, and work out each bot's cost per finding worth fixing."""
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


def _years_covered(spans: Iterable[BotSpan]) -> Decimal:
    """The length of the spans' union: one plan pays for all a team's repositories at once."""
    ordered = sorted(spans, key=lambda span: span.first)
    covered, reached = timedelta(), ordered[0].first
    for span in ordered:
        covered += max(span.last, reached) - max(span.first, reached)
        reached = max(span.last, reached)
    return Decimal(max(covered, SHORTEST) / YEAR)
