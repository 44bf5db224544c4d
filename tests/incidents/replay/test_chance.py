import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from incidents.replay.significance import BaselineScore, best_baseline, sign_test


def score(wins, losses, matched=3):
    return BaselineScore(name="made up", matched=matched, wins=wins, losses=losses)


@given(st.integers(1, 500), st.integers(0, 500))
def test_the_sign_test_agrees_with_scipy(wins, losses):
    assert sign_test(wins, losses) == pytest.approx(binomtest(wins, wins + losses).pvalue)


@pytest.mark.parametrize(
    ("wins", "losses", "opening"),
    [
        (6, 0, "Beats"),
        (5, 0, "Ahead"),
        (7, 1, "Ahead"),
        (0, 0, "Does not beat"),
        (0, 9, "Does not beat"),
    ],
)
def test_a_lead_must_be_beyond_chance(wins, losses, opening):
    assert score(wins, losses).verdict.startswith(opening)
    assert score(wins, losses).is_beaten == (opening == "Beats")


def test_of_equal_baselines_the_harder_to_beat_is_the_best():
    assert best_baseline([score(6, 0), score(8, 2), score(9, 0, matched=0)]) == score(8, 2)
