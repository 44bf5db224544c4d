"""Statistics on how far the votes can be trusted. None of them changes the verdict."""

from collections.abc import Mapping

from gate.rule import Score
from pilots.lib.stats import MIN_CELL, Interval, newcombe, wilson


def effective_sample_size(clusters: Mapping[Score, int]) -> float:
    """How many independent votes these are worth. `clusters` counts pull requests by their score.

    It is p(1-p) over the cluster-robust (linearised) variance of p, and at most n. Where that
    variance cannot be estimated, votes on one pull request are taken to agree fully (Kish).
    """
    whole, prs = total(clusters), sum(clusters.values())
    up, n = whole.up, whole.n
    if prs == 1 or up in (0, n):
        return kish_size(clusters)
    # Each residual is multiplied by n, which keeps the sum in integers.
    spread = sum((score.up * n - up * score.n) ** 2 * count for score, count in clusters.items())
    return min(n, up * (n - up) * n**2 * (prs - 1) / (spread * prs)) if spread else n


def kish_size(clusters: Mapping[Score, int]) -> float:
    """The effective sample size if everything on one pull request agreed."""
    return total(clusters).n ** 2 / sum(score.n**2 * count for score, count in clusters.items())


def clustered_interval(score: Score, effective_n: float) -> Interval:
    """The Wilson interval at the effective sample size."""
    return wilson(score.accuracy * effective_n, effective_n)


def differ_beyond_chance(first: Score, second: Score) -> bool:
    """Whether the 95% interval for the difference in accuracy leaves out 0."""
    if min(first.n, second.n) < MIN_CELL:
        return False
    lower, upper = newcombe(first.up, first.n, second.up, second.n)
    return not lower <= 0 <= upper


def total(scores: Mapping[Score, int]) -> Score:
    """Add up pull requests that are counted by their score."""
    return Score(
        sum(score.up * count for score, count in scores.items()),
        sum(score.down * count for score, count in scores.items()),
    )
