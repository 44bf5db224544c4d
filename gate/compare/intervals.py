"""Intervals for rates and for paired differences, with the pull request as the unit.

Findings on one pull request tend to share an outcome, so they count for less than as many
independent ones. `alpha` is the chance that an interval may miss.
"""

from collections import Counter
from collections.abc import Mapping
from math import sqrt

from gate.confidence import effective_sample_size, kish_size, total
from gate.rule import Score
from pilots.lib.stats import Estimate, Z, difference, t_quantile, wilson

ALPHA = 0.05
PRIOR_PRS = 2
"""With this many pull requests of the rarer outcome, the estimated clustering has half weight."""

Scores = Mapping[Score, int]
"""Pull requests, counted by their score: findings acted on, and the rest."""
PairedScores = Mapping[tuple[Score, Score], int]
"""Shared pull requests, counted by the two bots' scores."""


def acted_on_rate(scores: Scores, alpha: float = ALPHA) -> Estimate | None:
    """The share acted on, with Wilson's interval at the effective sample size.

    That size is itself estimated, so Student's t replaces the normal quantile (Korn and Graubard).
    """
    if not (clusters := {score: count for score, count in scores.items() if score.n}):
        return None
    whole = total(clusters)
    rate = whole.up / whole.n
    # Wilson's interval depends on the size and the quantile only through size / quantile².
    quantile = t_quantile(alpha, sum(clusters.values()) - 1)
    size = _cautious_size(clusters, whole) * (Z / quantile) ** 2
    return Estimate(rate, *wilson(rate * size, size))


def _cautious_size(clusters: Scores, whole: Score) -> float:
    """The effective sample size, shrunk towards Kish's, which assumes full correlation.

    If few pull requests have the rarer outcome, the sample can miss those that have it in bulk.
    Without this, intervals near 10% or 90% covered the truth 84% of the time in simulation.
    """
    least = kish_size(clusters)
    rare = least * min(whole) / whole.n
    weight = rare / (rare + PRIOR_PRS)
    return 1 / (weight / effective_sample_size(clusters) + (1 - weight) / least)


def yield_difference(paired: PairedScores, alpha: float) -> Estimate | None:
    """A paired t interval for acted-on findings per 100 pull requests, first bot minus second."""
    gaps: Counter[int] = Counter()
    for (first, second), count in paired.items():
        gaps[first.up - second.up] += count
    if (prs := gaps.total()) < 2:
        return None
    mean = sum(gap * count for gap, count in gaps.items()) / prs
    spread = sum((gap - mean) ** 2 * count for gap, count in gaps.items())
    # A few gaps can all point one way by chance, and then understate the spread. So add one gap
    # of the usual size in each direction, as Bonett and Price do for paired proportions.
    squares = sum(gap**2 * count for gap, count in gaps.items())
    spread += 2 * (squares / (prs - gaps[0]) if squares else 1)
    half = t_quantile(alpha, prs - 1) * sqrt(spread / (prs - 1) / prs)
    return Estimate(100 * mean, 100 * (mean - half), 100 * (mean + half))


def rate_difference(paired: PairedScores, alpha: float) -> Estimate | None:
    """Newcombe's paired interval for the share acted on, first bot minus second."""
    firsts: Counter[Score] = Counter()
    seconds: Counter[Score] = Counter()
    for (first, second), count in paired.items():
        firsts[first] += count
        seconds[second] += count
    one, two = acted_on_rate(firsts, alpha), acted_on_rate(seconds, alpha)
    if one is None or two is None:
        return None
    return difference(one, two, _correlation(paired, one.value, two.value))


def _correlation(paired: PairedScores, first_rate: float, second_rate: float) -> float:
    """The correlation of the two rates. A positive estimate from few pull requests is shrunk."""
    xx = yy = xy = 0.0
    both = 0
    for (first, second), count in paired.items():
        x, y = first.up - first_rate * first.n, second.up - second_rate * second.n
        xx, yy, xy = xx + x * x * count, yy + y * y * count, xy + x * y * count
        both += count if first.n and second.n else 0
    correlation = xy / sqrt(xx * yy) if xy else 0.0
    return min(correlation, correlation * both / (both + 4))
