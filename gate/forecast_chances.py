"""The chance of each verdict after more votes, given that true accuracy is uncertain.

Accuracy has a Beta posterior from Jeffreys' prior, so the up votes to come are beta-binomial.
"""

from bisect import bisect_left
from collections.abc import Callable
from math import exp, lgamma

from gate.rule import Score, Verdict
from pilots.lib.validation import Document

PRIOR = 0.5
_WORST_FIRST = [Verdict.FAIL, Verdict.INSUFFICIENT_DATA, Verdict.PASS]


class Chances(Document):
    """The chance of each verdict once `votesNeeded` more votes have come. They add up to 1."""

    passes: float
    fails: float
    undecided: float


def chances(
    now: Score, effective_n: float, more: int, verdict_after: Callable[[Score], Verdict]
) -> Chances:
    """Compute each verdict's chance. `verdict_after(new_votes)` must not worsen with more ups."""

    def rank(up: int) -> int:
        return _WORST_FIRST.index(verdict_after(Score(up, more - up)))

    undecided_from, passes_from = (bisect_left(range(more + 1), n, key=rank) for n in (1, 2))
    weights = _up_vote_weights(now, effective_n, more)
    total = sum(weights)
    return Chances(
        fails=sum(weights[:undecided_from]) / total,
        undecided=sum(weights[undecided_from:passes_from]) / total,
        passes=sum(weights[passes_from:]) / total,
    )


def _up_vote_weights(now: Score, effective_n: float, more: int) -> list[float]:
    """The unnormalised chances that 0, 1, … `more` of the new votes are up."""
    strength = effective_n + 2 * PRIOR
    mean = (now.accuracy * effective_n + PRIOR) / strength
    # New votes will also agree within a pull request. Weaken the Beta to add that variance.
    cluster = min(now.n / effective_n, more)
    if cluster > 1:
        overdispersion = cluster - 1 + (more - cluster) / (strength + 1)
        strength = max((more - 1) / overdispersion - 1, 1e-6)
    a, b = mean * strength, (1 - mean) * strength
    logs = [
        lgamma(up + a) - lgamma(up + 1) + lgamma(more - up + b) - lgamma(more - up + 1)
        for up in range(more + 1)
    ]
    largest = max(logs)
    return [exp(log - largest) for log in logs]
