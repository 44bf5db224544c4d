"""Statistics, as small pure functions."""

from collections.abc import Sequence
from math import floor, hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

Z = 1.959964
"""The normal quantile of a two-sided 95% interval."""

MIN_CELL = 5
"""A figure from fewer observations than this is shown as `n<5`."""


class Interval(NamedTuple):
    lower: float
    upper: float


class Estimate(NamedTuple):
    value: float
    lower: float
    upper: float


def wilson(successes: float, n: float) -> Interval:
    """The Wilson score interval of a proportion, at 95%. `n` is above 0, and may be fractional."""
    centre = (successes + Z**2 / 2) / (n + Z**2)
    half = Z * sqrt(successes * (n - successes) / n + Z**2 / 4) / (n + Z**2)
    return Interval(
        0.0 if successes == 0 else centre - half, 1.0 if successes == n else centre + half
    )


def newcombe(successes: int, n: int, other_successes: int, other_n: int) -> Interval:
    """Newcombe's hybrid score interval, at 95%, for one proportion minus another."""
    one = Estimate(successes / n, *wilson(successes, n))
    two = Estimate(other_successes / other_n, *wilson(other_successes, other_n))
    _, lower, upper = difference(one, two)
    return Interval(lower, upper)


def difference(one: Estimate, two: Estimate, correlation: float = 0) -> Estimate:
    """One estimate minus another, with limits combined by Newcombe's method."""

    def combined(x: float, y: float) -> float:
        return sqrt(x**2 + y**2 - 2 * correlation * x * y) if correlation else hypot(x, y)

    gap = one.value - two.value
    return Estimate(
        gap,
        gap - combined(one.value - one.lower, two.upper - two.value),
        gap + combined(one.upper - one.value, two.value - two.lower),
    )


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def percentile(ordered: Sequence[float], fraction: float) -> float:
    """Interpolate linearly between the closest ranks (Hyndman and Fan's type 7)."""
    position = (len(ordered) - 1) * fraction
    below = floor(position)
    above = min(below + 1, len(ordered) - 1)
    return ordered[below] + (ordered[above] - ordered[below]) * (position - below)


def t_quantile(alpha: float, degrees: int) -> float:
    """Student's two-sided critical value, by the Cornish-Fisher series (A&S 26.7.5)."""
    z, n = NormalDist().inv_cdf(1 - alpha / 2), max(degrees, 1)
    return (
        z
        + (z**3 + z) / (4 * n)
        + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * n**2)
        + (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / (384 * n**3)
        + (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / (92160 * n**4)
    )
