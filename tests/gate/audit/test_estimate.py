"""The allocation, the order and the estimate. `make bench` runs larger simulations."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gate.audit.estimate import StratumTally, expected_margins, share_difference, stratified_share
from gate.audit.sampling import allocate, interleave
from tests.support.audit_simulation import NO_SIGNAL, PUBLIC, gap_coverage, performance


@given(st.integers(0, 300), st.integers(0, 300), st.integers(1, 200))
def test_a_sample_has_the_size_asked_for_and_reaches_both_strata(acted_on, others, size):
    taken = allocate(acted_on, others, size)

    assert sum(taken) == min(size, acted_on + others)
    for count, available in zip(taken, (acted_on, others), strict=True):
        assert min(available, size // 2, 3) <= count <= available


@given(st.lists(st.integers(0, 40), min_size=1, max_size=6), st.integers())
def test_any_first_part_holds_each_sample_in_proportion(sizes, seed):
    samples = [[(which, n) for n in range(size)] for which, size in enumerate(sizes)]
    order = interleave(samples, random.Random(seed))

    for end in range(len(order) + 1):
        parts = [[item for item in order[:end] if item[0] == which] for which in range(len(sizes))]
        assert parts == [each[: len(part)] for each, part in zip(samples, parts, strict=True)]
        reached = [(len(part), size) for part, size in zip(parts, sizes, strict=True) if size]
        assert all((a - 1) / m <= (b + 1) / n for a, m in reached for b, n in reached)


@given(st.lists(st.tuples(*[st.integers(0, 50)] * 3), max_size=4))
def test_the_interval_holds_the_estimate_and_only_what_is_possible(counts):
    strata = [StratumTally(hit + miss + rest, hit + miss, hit) for hit, miss, rest in counts]
    rate, lower, upper = stratified_share(strata)

    if total := sum(stratum.findings for stratum in strata):
        assert sum(hit for hit, _, _ in counts) / total <= lower + 1e-9
        assert upper - 1e-9 <= 1 - sum(miss for _, miss, _ in counts) / total
    assert rate is None or lower - 1e-9 <= rate <= upper + 1e-9


def test_strata_are_weighted_by_their_size_and_not_by_their_grades():
    share = stratified_share([StratumTally(100, 20, 15), StratumTally(900, 20, 2)])
    assert share.rate == pytest.approx(0.165)


def test_a_bot_graded_whole_has_no_margin():
    assert stratified_share([StratumTally(4, 4, 3), StratumTally(6, 6, 0)]) == (0.3, 0.3, 0.3)
    assert expected_margins(4, 6, 60) == (0, 0)


def test_a_stratum_with_no_grade_could_hold_anything():
    share = stratified_share([StratumTally(40, 40, 30), StratumTally(60)])

    assert share == (None, 0.3, 0.9)
    assert share_difference(share, share) == (None, pytest.approx(-0.6), pytest.approx(0.6))
    assert stratified_share([StratumTally(98, 98, 49), StratumTally(2)]) == (0.5, 0.49, 0.51)


@pytest.mark.parametrize("population", [PUBLIC, NO_SIGNAL])
@pytest.mark.parametrize("stop", [10, None])
def test_the_interval_holds_the_truth(population, stop):
    assert performance(population, 100, 600, stop)[0] >= 0.93


def test_the_interval_of_a_difference_holds_the_truth():
    assert gap_coverage(PUBLIC, NO_SIGNAL, 60, 600) >= 0.93


def test_the_forecast_is_the_width_that_comes():
    usual, worst = expected_margins(*PUBLIC.sizes, 100)
    assert performance(PUBLIC, 100, 300)[1] == pytest.approx(2 * usual, rel=0.05)
    assert performance(NO_SIGNAL, 100, 300)[1] < 2 * worst
