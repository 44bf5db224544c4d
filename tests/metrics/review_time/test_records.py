import pytest

from metrics.models import ReviewTimeRun, WorkingHours
from metrics.review_time.comparison import compare_review_time
from pilots.models import Installation
from tests.support import rows
from tests.support.review_times import PILOT, approved, run, unapproved

SCHEDULE = "Mon-Thu,Sun 22:00-06:30 Asia/Tokyo except 2026-11-03"
TEAM = [rows.installation(), rows.repository()]

pytestmark = pytest.mark.django_db


@pytest.fixture
def import_text(graft, tmp_path):
    def load(text):
        (tmp_path / "records.jsonl").write_text(text)
        return graft("graft_import", tmp_path / "records.jsonl")

    return load


def stored():
    runs = ReviewTimeRun.objects.values("key", "base", "schedule", "merged", "aggregates")
    return compare_review_time(rows.repository_ids(), PILOT), list(runs)


def test_runs_and_working_hours_survive_export_and_import(graft, import_text):
    prs = approved(*(n / 7 for n in range(9)), working_minutes_to_merge=1 / 3) + unapproved(2)
    rows.load(
        *TEAM,
        {"type": "working_hours", "installation": rows.TEAM, "schedule": SCHEDULE},
        *run("baseline", prs, schedule=SCHEDULE, base="main"),
        *run("shadow", prs[2:], schedule=SCHEDULE, base="main"),
    )
    before, exported = stored(), graft("graft_export", "--installation", rows.TEAM).out
    Installation.objects.all().delete()

    for _ in range(2):
        assert import_text(exported).code == 0
        assert stored() == before
    assert before[0].all.baseline.prs == 11
    assert str(WorkingHours.objects.get().schedule) == SCHEDULE
    assert graft("graft_export", "--installation", rows.TEAM).out == exported


def test_an_unfinished_run_is_not_exported(graft):
    rows.load(*TEAM, *run("baseline", approved(1), finished=False))
    assert "review_time" not in graft("graft_export", "--installation", rows.TEAM).out


def test_a_file_cut_short_leaves_no_run_that_counts(import_text):
    assert import_text(rows.as_file(TEAM + run("baseline", approved(1, 2, 3))[:-2])).code == 0
    assert not ReviewTimeRun.objects.finished().exists()


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        (run("baseline", until="2026-10-01"), "line 3: until is not after since"),
        (run("baseline", schedule="weekdays"), "line 3: schedule is not valid"),
        (run("baseline", approved(-1)), "line 4: minutes_to_first_approval must"),
        (run("baseline", approved(1))[1:], "line 3: unknown review-time run"),
    ],
)
def test_a_bad_record_is_named(import_text, records, cause):
    result = import_text(rows.as_file(TEAM + records))
    assert result.code == 2
    assert cause in result.err
