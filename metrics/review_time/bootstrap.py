"""Bootstrap confidence intervals for a change in the median."""

import random
from collections.abc import Sequence
from functools import lru_cache
from math import inf, isfinite
from typing import NamedTuple

from pilots.lib.stats import Interval, percentile

RESAMPLES = 1000
BEFORE_SEED, AFTER_SEED = 1, 2


class MedianChange(NamedTuple):
    difference: Interval
    relative: Interval | None
    """-0.5 is half as long. None if unbounded, as when the earlier median may be 0."""


def median_change(before: Sequence[float], after: Sequence[float]) -> MedianChange:
    """Efron's 95% percentile bootstrap of two independent samples. Both must be sorted."""
    pairs = list(zip(medians(before, BEFORE_SEED), medians(after, AFTER_SEED), strict=True))
    relative = _middle([new / old - 1 if old else inf if new else 0 for old, new in pairs])
    return MedianChange(
        _middle([new - old for old, new in pairs]), relative if isfinite(relative.upper) else None
    )


def medians(ordered: Sequence[float], seed: int) -> list[float]:
    """The median of each resample."""
    return [(ordered[low] + ordered[high]) / 2 for low, high in _middle_ranks(len(ordered), seed)]


@lru_cache(maxsize=16)
def _middle_ranks(n: int, seed: int) -> Sequence[tuple[int, int]]:
    """Draw, for each resample, the indexes of its two middle values in the sorted sample.

    A resample picks rank `floor(n * U)` for each of n uniform draws U. Only its middle matters,
    and the k-th smallest of those draws is Beta(k, n + 1 - k), so the cost does not grow with n.
    The next is the smallest of the n - k draws above it.
    """
    draw = random.Random(seed)
    k = (n + 1) // 2
    ranks = []
    for _ in range(RESAMPLES):
        low = draw.betavariate(k, n + 1 - k)
        high = low if n % 2 else 1 - (1 - low) * draw.random() ** (1 / (n - k))
        ranks.append((min(int(n * low), n - 1), min(int(n * high), n - 1)))
    return ranks


def _middle(values: list[float]) -> Interval:
    values.sort()
    return Interval(percentile(values, 0.025), percentile(values, 0.975))
