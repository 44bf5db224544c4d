"""Simulated audits of made-up findings, whose true grades are known."""

import random
from statistics import fmean
from typing import NamedTuple

from gate.audit.estimate import PUBLIC_SHARES, StratumTally, share_difference, stratified_share
from gate.audit.sampling import allocate, interleave
from pilots.lib.stats import wilson


class Population(NamedTuple):
    """The findings in a bot's two strata, and the share of each that is worth fixing."""

    sizes: tuple = (20_500, 32_900)
    shares: tuple = PUBLIC_SHARES

    @property
    def hits(self):
        return [round(size * share) for size, share in zip(self.sizes, self.shares, strict=True)]

    @property
    def truth(self):
        return sum(self.hits) / sum(self.sizes)


PUBLIC = Population()
NO_SIGNAL = Population(shares=(137 / 534, 137 / 534))


def audit(rng, population, size, stop=None, alpha=0.05):
    """Draw as the product does, and grade the first `stop` findings."""
    samples = [
        [(stratum, index < hits) for index in rng.sample(range(findings), drawn)]
        for stratum, (findings, hits, drawn) in enumerate(
            zip(population.sizes, population.hits, allocate(*population.sizes, size), strict=True)
        )
    ]
    graded = interleave(samples, rng)[:stop]
    grades = [[hit for own, hit in graded if own == stratum] for stratum in (0, 1)]
    return stratified_share(
        (
            StratumTally(findings, len(hits), sum(hits))
            for findings, hits in zip(population.sizes, grades, strict=True)
        ),
        alpha,
    )


def performance(population, size, runs, stop=None):
    """How often the interval holds the truth, and its mean width."""
    rng = random.Random(f"{population} {size} {stop}")
    shares = [audit(rng, population, size, stop) for _ in range(runs)]
    held = fmean(each.lower - 1e-12 <= population.truth <= each.upper + 1e-12 for each in shares)
    return held, fmean(each.upper - each.lower for each in shares)


def gap_coverage(one, other, size, runs, stop=None):
    rng = random.Random(f"{one} {other} {size} {stop}")
    gaps = [
        share_difference(audit(rng, one, size, stop), audit(rng, other, size, stop))
        for _ in range(runs)
    ]
    return fmean(gap.lower <= one.truth - other.truth <= gap.upper for gap in gaps)


def plain_grades_for(width, truth):
    """The most grades with which a plain sample's Wilson interval is, on average, no narrower."""
    from scipy.stats import binom

    def mean_width(n):
        limits = (wilson(hits, n) for hits in range(n + 1))
        chances = binom.pmf(range(n + 1), n, truth)
        return sum(p * (upper - lower) for p, (lower, upper) in zip(chances, limits, strict=True))

    return next(n for n in range(2, 1000) if mean_width(n + 1) < width)
