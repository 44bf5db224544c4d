"""Tell whether an investigator beats the blind baselines by more than chance."""

from collections.abc import Sequence
from math import comb

from pydantic import computed_field

from pilots.lib.validation import Document

SIGNIFICANCE = 0.05


class BaselineScore(Document):
    """One baseline's score, and the investigator's against it, paired by incident."""

    name: str
    matched: int
    wins: int
    """Incidents that the investigator matched and this baseline did not."""
    losses: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p_value(self) -> float:
        return sign_test(self.wins, self.losses)

    @property
    def is_beaten(self) -> bool:
        return self.wins > self.losses and self.p_value < SIGNIFICANCE

    @property
    def verdict(self) -> str:
        if self.is_beaten:
            opening = "Beats the best blind baseline beyond chance"
        elif self.wins > self.losses:
            opening = "Ahead of the best blind baseline, but that may be chance"
        else:
            opening = "Does not beat the best blind baseline"
        return (
            f"{opening} ({self.name}, {self.matched} matched): "
            f"{self.wins} won, {self.losses} lost, p = {self.p_value:.2g}."
        )


def best_baseline(scores: Sequence[BaselineScore]) -> BaselineScore | None:
    """The baseline with most matches. A tie goes to the one with the higher p-value."""
    return max(scores, key=lambda score: (score.matched, score.p_value), default=None)


def sign_test(wins: int, losses: int) -> float:
    """The two-sided p-value of the exact sign test, which is McNemar's test on paired outcomes."""
    pairs = wins + losses
    tail = sum(comb(pairs, count) for count in range(min(wins, losses) + 1))
    return min(1.0, 2 * tail / (1 << pairs))
