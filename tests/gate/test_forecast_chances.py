"""The forecast's chances, against made-up pilots whose true accuracy is known."""

import random
from collections import Counter, defaultdict
from datetime import date
from statistics import mean

import pytest
from scipy.stats import betabinom

from gate.confidence import effective_sample_size
from gate.forecast import Pace, forecast
from gate.forecast_chances import chances
from gate.rule import Coverage, Score, Totals, Verdict, decide

DAY = date(2026, 11, 15)
VOTERS = 10


def test_with_independent_votes_they_are_beta_binomial():
    def verdict(new):
        worst_first = [Verdict.FAIL, Verdict.INSUFFICIENT_DATA, Verdict.PASS]
        return worst_first[(new.up >= 85) + (new.up >= 92)]

    found, future = chances(Score(80, 9), 89, 100, verdict), betabinom(100, 80.5, 9.5)
    assert (found.fails, found.passes) == pytest.approx((future.cdf(84), future.sf(91)))
    assert found.fails + found.undecided + found.passes == pytest.approx(1)


def cast(rng, accuracy, count, per_card):
    """The votes on each card. A voter gives the card's truth nine times in ten."""
    for first in range(0, count, per_card):
        truth = rng.random() < accuracy
        size = min(per_card, count - first)
        yield [truth if rng.random() < 0.9 else rng.random() < accuracy for _ in range(size)]


def totals_of(cards):
    votes = [vote for card in cards for vote in card]
    voters = [score_of(votes[voter::VOTERS]) for voter in range(VOTERS)]
    teams = [len(votes) // 2, len(votes) - len(votes) // 2]
    return Totals(voters, teams, max(50, len(cards)), 20, Coverage(1, 1, 1))


def score_of(votes):
    return Score(sum(votes), len(votes) - sum(votes))


def simulate(pilots, per_card):
    """For each verdict of each undecided pilot: its forecast chance, and whether it came."""
    rng = random.Random(per_card)
    for _ in range(pilots):
        accuracy = rng.uniform(0.75, 1)
        cards = list(cast(rng, accuracy, rng.randrange(60, 300), per_card))
        totals = totals_of(cards)
        if decide(totals).verdict != Verdict.INSUFFICIENT_DATA:
            continue
        size = effective_sample_size(Counter(map(score_of, cards)))
        idle = Pace(DAY, DAY, 14, [0, 0], 0, 20)
        found = forecast(totals, idle, effective_n=size, could_split=False)
        if odds := found.chances:
            cards += cast(rng, accuracy, found.votes_needed, per_card)
            came = decide(totals_of(cards)).verdict
            yield odds.passes, came == Verdict.PASS
            yield odds.fails, came == Verdict.FAIL
            yield odds.undecided, came == Verdict.INSUFFICIENT_DATA


@pytest.mark.parametrize("per_card", [1, 3])
def test_they_are_calibrated(per_card):
    bands = defaultdict(list)
    for chance, came in simulate(500, per_card):
        bands[min(3, int(chance * 4))].append((chance, came))
    assert len(bands) == 4
    for band in bands.values():
        said, happened = map(mean, zip(*band, strict=True))
        standard_error = (said * (1 - said) / len(band)) ** 0.5
        assert len(band) > 25
        assert happened == pytest.approx(said, abs=3 * standard_error)
