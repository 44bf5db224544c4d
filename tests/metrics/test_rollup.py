from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from metrics import counts
from metrics.counts import Counts
from metrics.models import DailyCounts
from metrics.rollup import BATCH_ROWS, KEPT_DAYS, daily_counts, roll_up
from pilots.jobs.queue import start_job
from pilots.lib.database import snapshot
from pilots.lib.window import Window, midnight, today
from pilots.models import Change, Installation, Repository
from tests.support import bulk, rows
from tests.support.jobs import run_due_jobs

pytestmark = pytest.mark.django_db


def ago(days):
    return today() - timedelta(days)


def opened(*days_ago, **keys):
    return [rows.change(days + 1, opened_at=midnight(ago(days)), **keys) for days in days_ago]


def stored(**filters):
    """Pull requests opened, by how many days ago."""
    found = DailyCounts.objects.filter(**filters)
    return {(today() - row.day).days: row.counts.get("prsOpened", 0) for row in found}


@pytest.fixture
def teams():
    rows.load(rows.installation(), rows.repository())
    return list(Installation.objects.all())


def test_any_range_is_the_sum_of_its_days():
    rows.load(*bulk.pilot_records(300))
    teams, repositories = list(Installation.objects.filter(pk=1)), range(1000, 1010)
    roll_up(teams, bulk.WINDOW)
    sources = [counts.opened, counts.merged, counts.cards, counts.displays, counts.spend]
    for skipped, days in [(0, bulk.WINDOW.days), (5, 30), (40, 9)]:
        since = bulk.WINDOW.since + timedelta(skipped)
        window = Window(since, since + timedelta(days))
        at_once = {}
        for source in (*sources, counts.verdicts):
            with snapshot():
                at_once |= source().total(repositories, window)
        assert at_once["prs_opened"]
        assert Counts.total(day.counts for day in daily_counts(teams, window)) == Counts(**at_once)


def test_a_repeat_changes_nothing_and_a_recount_follows_the_rows(teams):
    rows.load(*opened(1, 2))
    window = Window(ago(3), today())
    roll_up(teams, window)
    first = list(DailyCounts.objects.order_by("day").values())
    roll_up(teams, window)
    assert list(DailyCounts.objects.order_by("day").values()) == first

    Change.objects.filter(number=2).delete()
    roll_up(teams, window)
    assert stored() == {1: 0, 2: 1, 3: 0}


def test_a_range_of_centuries_fills_only_the_days_that_are_kept(teams):
    rows.load(*opened(1000))
    roll_up(teams, Window(ago(20_000), ago(-20_000)))
    assert sorted(stored()) == [*range(KEPT_DAYS + 1), 1000]


def test_rows_of_another_version_are_not_read_until_they_are_recounted(teams):
    window = Window(ago(1), today())
    DailyCounts.objects.create(repository_id=10, day=ago(1), rollup_version=0, counts={"old": 1})
    assert daily_counts(teams, window) == []
    roll_up(teams, window)
    assert [day.counts for day in daily_counts(teams, window)] == [Counts()]


def test_batches_cover_each_repository_and_day_once(teams, monkeypatch):
    monkeypatch.setattr("metrics.rollup.BATCH_ROWS", 4)
    rows.load(rows.repository(9, full_name="acme/web"), *opened(1, 5), *opened(3, repository=9))
    assert roll_up(teams, Window(ago(5), today())) == 10
    assert stored(repository=10) == {1: 1, 2: 0, 3: 0, 4: 0, 5: 1}
    assert stored(repository=9) == {1: 0, 2: 0, 3: 1, 4: 0, 5: 0}


def test_a_repository_that_is_purged_meanwhile_gets_no_rows(teams, monkeypatch):
    rows.load(rows.repository(11, full_name="acme/web"))
    purged = Repository.objects.filter(pk=11)
    monkeypatch.setattr("metrics.rollup.BATCH_ROWS", 2)
    monkeypatch.setattr("metrics.rollup._yield_to_writers", lambda seconds: purged.delete())
    assert roll_up(teams, Window(ago(2), today())) == 2
    assert (stored(repository=10), stored(repository=11)) == ({1: 0, 2: 0}, {})


def test_an_old_day_that_has_become_quiet_loses_its_row(teams):
    rows.load(*opened(1000))
    roll_up(teams, Window(ago(1001), ago(999)))
    Change.objects.all().delete()
    roll_up(teams, Window(ago(1001), ago(999)))
    assert stored() == {}


def test_the_queries_do_not_grow_with_days_or_repositories(teams):
    def queries(days):
        with CaptureQueriesContext(connection) as captured:
            roll_up(teams, Window(ago(days), today()))
        return len(captured)

    rows.load(*opened(1))
    few = queries(1)
    for pk in range(11, 31):
        rows.load(rows.repository(pk, full_name=f"acme/{pk}"), *opened(1, 50, repository=pk))
    assert queries(BATCH_ROWS // 21) == few


def test_the_nightly_job_counts_seven_whole_days_and_prunes_at_730(teams):
    rows.load(*opened(0, 1, 7, 8, 730, 731))
    roll_up(teams, Window(ago(731), ago(729)))
    start_job("rollup", rows.TEAM)
    [job] = run_due_jobs()
    assert job.result == {"rows": 7, "pruned": 1}
    assert stored() == {1: 1, 2: 0, 3: 0, 4: 0, 5: 0, 6: 0, 7: 1, 730: 1}


def test_a_job_may_be_given_its_days(teams):
    start_job("rollup", rows.TEAM, {"since": str(ago(20)), "until": str(ago(18))})
    run_due_jobs()
    assert stored() == {19: 0, 20: 0}


def test_the_command_counts_the_named_team_and_days(teams, graft):
    rows.load(rows.installation(2, "globex"), rows.repository(20, 2, "globex/web"), *opened(3))
    result = graft("graft_metrics_rollup", "--installation", 1, "--from", ago(3), "--to", ago(1))
    assert result.out == f"counted 2 days from {ago(3)}: 2 rows\n"
    assert (stored(repository=10), stored(repository=20)) == ({2: 0, 3: 1}, {})

    graft("graft_metrics_rollup")
    assert sorted(stored(repository=20)) == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--installation", 9], "unknown installation 9"),
        (["--from", "2026-11-02", "--to", "2026-11-01"], "empty or reversed"),
        (["--to", "tomorrow"], "YYYY-MM-DD"),
    ],
)
def test_a_mistake_exits_2_in_one_line(teams, graft, flags, cause):
    result = graft("graft_metrics_rollup", *flags)
    assert (result.code, result.err.count("\n"), stored()) == (2, 1, {})
    assert cause in result.err
