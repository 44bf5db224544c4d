"""How many findings to draw from each stratum, and in what order. Pure functions.

Each bot has two strata: its findings that were acted on, and the rest.
"""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

ACTED_ON_WEIGHT = 2
"""How much likelier an acted-on finding is to be drawn, since its grade is harder to predict.

Neyman's allocation for the public data gives 2.6. This is nearly as good there, and needs at
most an eighth more grades than a plain sample where the outcome predicts nothing.
"""
FEWEST_IN_A_STRATUM = 3

T = TypeVar("T")


def allocate(acted_on: int, others: int, size: int) -> tuple[int, int]:
    """Split a bot's sample between its two strata, given how many findings each has."""
    if acted_on + others <= size:
        return acted_on, others
    weighted = ACTED_ON_WEIGHT * acted_on
    floor = min(FEWEST_IN_A_STRATUM, size // 2)
    wanted = min(max(round(size * weighted / (weighted + others)), floor), size - floor)
    taken = min(max(wanted, size - others), acted_on)
    return taken, size - taken


def interleave(samples: Iterable[Sequence[T]], rng: Random) -> list[T]:
    """Merge shuffled samples so that every prefix of the result holds them in proportion.

    Each item lands at random within its slot, so its position does not reveal its sample.
    """
    placed = [
        ((index + rng.random()) / len(sample), item)
        for sample in samples
        for index, item in enumerate(sample)
    ]
    return [item for _, item in sorted(placed, key=lambda pair: pair[0])]
