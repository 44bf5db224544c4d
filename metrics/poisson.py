"""The confidence interval of a Poisson count."""

from collections.abc import Callable
from math import exp, lgamma, log, sqrt

from pilots.lib.stats import Interval

TAIL = 0.025


def garwood(count: int) -> Interval:
    """Garwood's exact 95% interval for the mean of a Poisson count.

    Each end is the mean at which the tail from `count` outwards has a probability of 2.5%.
    """
    # Terms further than this from the count are too small to change a float.
    reach = int(10 * sqrt(count)) + 30
    at_least = range(count, count + reach)
    at_most = range(max(0, count - reach), count + 1)
    lower = _bisect(lambda mean: _chance(at_least, mean) < TAIL, 0, count) if count else 0.0
    upper = _bisect(lambda mean: _chance(at_most, mean) > TAIL, count, count + reach)
    return Interval(lower, upper)


def _chance(counts: range, mean: float) -> float:
    return sum(exp(count * log(mean) - mean - lgamma(count + 1)) for count in counts)


def _bisect(too_low: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(45):
        middle = (low + high) / 2
        low, high = (middle, high) if too_low(middle) else (low, middle)
    return middle
