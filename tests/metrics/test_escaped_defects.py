import pytest
from scipy import stats

from metrics.poisson import garwood
from tests.support import rows
from tests.support.merged import judged, merged
from tests.support.review_times import approved, run, unapproved


def incident(day, **keys):
    return rows.incident(occurred_at=f"2026-{day}T00:00:00Z", **keys)


def tally(rate):
    return rate.incidents, rate.merged


@pytest.mark.parametrize("count", [0, 1, 2, 7, 50, 1000, 100_000])
def test_the_interval_agrees_with_scipys_chi_squared_form(count):
    lower = stats.chi2.ppf(0.025, 2 * count) / 2 if count else 0
    upper = stats.chi2.ppf(0.975, 2 * count + 2) / 2
    assert garwood(count) == pytest.approx((lower, upper), rel=1e-8)


def test_the_rate_and_its_interval_are_per_100_merged(side):
    escaped = side(
        *judged(none=50),
        incident("11-01", culprit_pr=1),
        incident("11-30", fix_pr=9),
        incident("12-01", culprit_pr=2),
        incident("11-05", culprit_pr=3, removed_at=rows.NOON),
        incident("11-05", repository=20),
    ).escaped_defects
    pilot = escaped.pilot
    assert (pilot.per100, pilot.lower, pilot.upper) == pytest.approx((4, 0.484, 14.449), abs=1e-3)
    assert (escaped.unlinked, escaped.baseline) == (1, None)
    assert escaped.baseline_supplied_by.startswith("graft baseline")


def test_each_repository_brings_its_own_baseline_period(side):
    baseline = side(
        *run("baseline", approved(1, 2, 3) + unapproved(2)),
        *run("baseline", approved(1), repository=11, since="2026-09-01", until="2026-10-01"),
        *(incident(day) for day in ("09-30", "10-01", "10-31", "11-01")),
        *(incident(day, repository=11) for day in ("09-15", "10-01")),
        incident("10-15", removed_at=rows.NOON),
    ).escaped_defects.baseline
    assert (tally(baseline), baseline.per100) == ((3, 4), 75)


def test_the_pilots_rate_is_also_given_over_the_repositories_with_a_baseline(side):
    escaped = side(
        *run("baseline", approved(1)),
        merged(),
        merged(repository=11),
        incident("11-05", repository=11),
    ).escaped_defects
    assert (tally(escaped.pilot), tally(escaped.pilot_where_baselined)) == ((1, 2), (0, 1))


def test_a_run_that_is_unfinished_or_has_no_merge_is_no_baseline(side):
    runs = run("baseline", approved(1), finished=False) + run("baseline", repository=11)
    assert side(*runs, incident("10-05", repository=11)).escaped_defects.baseline is None


def test_the_pilot_taken_as_a_baseline_by_mistake_does_not_displace_the_real_one(side):
    mistaken = {"since": "2026-11-01", "until": "2026-12-01"}
    runs = run("baseline", approved(1, 2)) + run("baseline", approved(1), **mistaken)
    assert tally(side(*runs, incident("11-05")).escaped_defects.baseline) == (0, 2)
