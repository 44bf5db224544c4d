"""Estimate a share of all findings from a stratified sample's grades. Pure functions."""

from collections.abc import Iterable
from typing import NamedTuple

from gate.audit.sampling import allocate
from gate.compare.intervals import ALPHA
from pilots.lib.stats import Estimate, Z, difference, t_quantile, wilson

MOST_UNSAMPLED = 0.1
"""If more of the findings than this are in ungraded strata, give an interval but no rate."""
PUBLIC_SHARES = (125 / 205, 12 / 329)
"""In the public data, the share of acted-on findings really addressed, and of the rest."""


class StratumTally(NamedTuple):
    findings: int
    graded: int = 0
    hits: float = 0
    """Findings with the grade in question. One that graders disagree on counts as a fraction."""


class Share(NamedTuple):
    rate: float | None
    lower: float
    upper: float


def stratified_share(strata: Iterable[StratumTally], alpha: float = ALPHA) -> Share:
    """Estimate the share over all strata. An ungraded stratum widens the interval by its size."""
    strata = list(strata)
    sampled = [stratum for stratum in strata if stratum.graded]
    if not sampled:
        return Share(None, 0.0, 1.0)
    known = sum(stratum.findings for stratum in sampled)
    unknown = sum(stratum.findings for stratum in strata) - known
    expected, fewest, most = _hits_among(sampled, alpha)
    total = known + unknown
    rate = expected / known if unknown <= MOST_UNSAMPLED * total else None
    return Share(rate, fewest / total, (most + unknown) / total)


def _hits_among(strata: list[StratumTally], alpha: float) -> tuple[float, float, float]:
    """The estimated number of hits and its limits: Wilson's, at the effective sample size."""
    total = sum(stratum.findings for stratum in strata)
    expected = smoothed = variance = 0.0
    for findings, graded, hits in strata:
        # Add half a grade each way (Jeffreys), or a unanimous stratum would seem certain.
        share = (hits + 0.5) / (graded + 1)
        expected += findings * hits / graded
        smoothed += findings * share / total
        variance += findings * (findings - graded) * share * (1 - share) / graded
    seen = sum(stratum.hits for stratum in strata)
    if not variance:
        return seen, seen, seen
    grades = sum(stratum.graded for stratum in strata)
    quantile = t_quantile(alpha, grades - 1)
    size = smoothed * (1 - smoothed) * total**2 / variance * (Z / quantile) ** 2
    lower, upper = (total * limit for limit in wilson(min(expected / total, 1) * size, size))
    # Widen the limits to the nearest whole finding, which matters when few are left ungraded.
    lower, upper = min(lower, round(lower)), max(upper, round(upper))
    return expected, max(lower, seen), min(upper, seen + total - grades)


def share_difference(one: Share, other: Share) -> Share:
    """The difference of two shares from independent samples, by Newcombe's method."""
    if one.rate is None or other.rate is None:
        return Share(None, one.lower - other.upper, one.upper - other.lower)
    first, second = Estimate(one.rate, *one[1:]), Estimate(other.rate, *other[1:])
    return Share(*difference(first, second))


def expected_margins(acted_on: int, others: int, size: int) -> tuple[float, float]:
    """The expected margin of error: at the public data's shares, and in the worst case, 50%."""
    counts = list(zip((acted_on, others), allocate(acted_on, others, size), strict=True))

    def margin(shares: tuple[float, float]) -> float:
        share = stratified_share(
            StratumTally(findings, graded, graded * rate)
            for (findings, graded), rate in zip(counts, shares, strict=True)
        )
        return (share.upper - share.lower) / 2

    return margin(PUBLIC_SHARES), margin((0.5, 0.5))
