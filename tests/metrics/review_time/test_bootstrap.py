import random
from collections import Counter
from itertools import product
from statistics import median

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from metrics.review_time.aggregates import spread
from metrics.review_time.bootstrap import RESAMPLES, median_change, medians

samples = st.lists(st.floats(0, 1e6), min_size=1, max_size=30).map(sorted)


def review_times(draw, n, typical):
    return sorted(typical * draw.lognormvariate(0, 1) for _ in range(n))


@pytest.mark.parametrize("sample", [[1, 10, 100, 1000], [1, 10, 100, 1000, 10_000]])
def test_medians_are_distributed_as_those_of_every_possible_resample(sample):
    exact = Counter(map(median, product(sample, repeat=len(sample))))
    drawn = Counter(value for seed in range(10) for value in medians(sample, seed))
    assert drawn.keys() == exact.keys()
    expected = [count / exact.total() * 10 * RESAMPLES for count in exact.values()]
    assert stats.chisquare([drawn[value] for value in exact], expected).pvalue > 0.01


@pytest.mark.parametrize(("n", "m"), [(40, 25), (151, 200)])
def test_the_intervals_agree_with_scipys_percentile_bootstrap(n, m):
    draw = random.Random(n)
    before, after = review_times(draw, n, 400), review_times(draw, m, 250)

    def changes(old, new, axis):
        old, new = np.median(old, axis), np.median(new, axis)
        return np.array([new - old, new / old - 1])

    lower, upper = stats.bootstrap(
        (before, after), changes, method="percentile", rng=np.random.default_rng(0)
    ).confidence_interval
    for ours, theirs in zip(
        median_change(before, after), zip(lower, upper, strict=True), strict=True
    ):
        assert ours == pytest.approx(theirs, abs=0.08 * (theirs[1] - theirs[0]))


def test_the_interval_holds_the_true_change_about_nineteen_times_in_twenty():
    draw = random.Random(7)
    intervals = [
        median_change(review_times(draw, 120, 400), review_times(draw, 45, 200)).relative
        for _ in range(400)
    ]
    assert 0.92 <= sum(lower <= -0.5 <= upper for lower, upper in intervals) / 400 <= 0.98


def test_a_baseline_that_may_be_zero_has_no_relative_interval():
    change = median_change([0, 0, 0, 5, 9, 20, 30], [10, 20, 30, 40, 50])
    assert change.relative is None
    assert change.difference.lower < change.difference.upper


@settings(max_examples=30)
@given(samples, samples)
def test_the_same_samples_give_the_same_interval_within_what_they_allow(before, after):
    lower, upper = median_change(before, after).difference
    assert after[0] - before[-1] <= lower <= upper <= after[-1] - before[0]
    assert median_change(before, after).difference == (lower, upper)


@given(samples)
def test_percentiles_agree_with_numpys(sample):
    ours = spread(sample)
    assert [ours.median, ours.p75, ours.p90] == pytest.approx(np.percentile(sample, [50, 75, 90]))
