from collections import Counter

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from gate import confidence
from gate.rule import Score
from pilots.lib.stats import newcombe

scores = st.builds(Score, st.integers(0, 4), st.integers(0, 3)).filter(lambda score: score.n)
samples = st.builds(Score, st.integers(1, 500), st.integers(0, 100))


@given(samples)
def test_wilson_agrees_with_statsmodels(score):
    expected = proportion_confint(score.up, score.n, method="wilson")
    assert score.interval == pytest.approx(expected, abs=1e-7)


@given(st.lists(scores, min_size=2, max_size=30))
def test_the_effective_size_agrees_with_a_cluster_robust_regression(pull_requests):
    total = Score.total(pull_requests)
    assume(total.up and total.down)
    votes = np.array([vote for up, down in pull_requests for vote in [1] * up + [0] * down])
    groups = np.repeat(range(len(pull_requests)), [score.n for score in pull_requests])
    fit = sm.OLS(votes, np.ones(total.n)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    variance = max(fit.cov_params()[0, 0], 1e-20)
    expected = min(total.n, total.accuracy * (1 - total.accuracy) / variance)
    assert confidence.effective_sample_size(Counter(pull_requests)) == pytest.approx(expected)


@given(st.lists(scores, min_size=1, max_size=30))
def test_the_clustered_interval_is_never_narrower(pull_requests):
    total = Score.total(pull_requests)
    size = confidence.effective_sample_size(Counter(pull_requests))
    lower, upper = confidence.clustered_interval(total, size)
    assert 0 <= lower <= total.interval.lower + 1e-12
    assert total.interval.upper - 1e-12 <= upper <= 1


def test_unanimous_votes_are_worth_one_for_each_pull_request():
    assert confidence.effective_sample_size({Score(3, 0): 50}) == 50


@given(samples, samples)
def test_the_difference_agrees_with_statsmodels(first, second):
    expected = confint_proportions_2indep(first.up, first.n, second.up, second.n, method="newcomb")
    assert newcombe(first.up, first.n, second.up, second.n) == pytest.approx(expected, abs=1e-6)


def test_a_handful_of_votes_never_disagrees():
    assert not confidence.differ_beyond_chance(Score(0, 4), Score(400, 0))
    assert confidence.differ_beyond_chance(Score(0, 5), Score(400, 0))
