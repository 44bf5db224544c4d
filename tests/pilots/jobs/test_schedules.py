from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ, Schedule
from django_q.scheduler import scheduler

from pilots.jobs.schedules import missing_schedules, set_schedules, start_scheduled
from pilots.models import Installation, Job
from tests.support import rows


@pytest.fixture(autouse=True)
def hourly(kind, settings):
    settings.TEST_CRON = "7 * * * *"
    kind(str, cron_setting="TEST_CRON")


@pytest.fixture
def app(settings, tmp_path):
    settings.GITHUB_APP_ID, settings.GITHUB_APP_PRIVATE_KEY_PATH = "1", tmp_path


def stored():
    return Schedule.objects.filter(name="test")


def teams_with_jobs():
    return sorted(Job.objects.values_list("installation", flat=True))


def test_a_restart_neither_doubles_a_schedule_nor_skips_a_run_that_is_due():
    set_schedules()
    due = timezone.now() - timedelta(hours=3)
    stored().update(next_run=due)

    set_schedules()

    assert stored().get().next_run == due


def test_a_changed_setting_moves_the_next_run(settings):
    set_schedules()
    settings.TEST_CRON = "41 * * * *"

    set_schedules()

    assert stored().get().next_run.minute == 41


def test_off_removes_the_schedule(settings):
    set_schedules()
    settings.TEST_CRON = None

    set_schedules()

    assert not stored().exists()
    assert missing_schedules() == []


def test_a_schedule_that_was_stopped_by_hand_is_missing_until_it_is_set_again():
    set_schedules()
    stored().update(repeats=0)
    assert missing_schedules() == ["test"]

    set_schedules()

    assert missing_schedules() == []


def test_an_operators_own_schedule_is_kept():
    Schedule.objects.create(name="theirs", func="math.floor")

    set_schedules()

    assert Schedule.objects.filter(name="theirs").exists()


@pytest.mark.django_db(transaction=True)
def test_a_due_schedule_fires_once_however_many_clusters_look():
    set_schedules()
    stored().update(next_run=timezone.now() - timedelta(days=2))

    scheduler()
    scheduler()

    fired = [(message.func(), message.args()) for message in OrmQ.objects.all()]
    assert fired.count(("pilots.jobs.schedules.start_scheduled", ("test",))) == 1


@pytest.mark.parametrize(("needs_github", "teams"), [(True, [1]), (False, [1, 2, 3])])
def test_a_schedule_starts_a_job_for_each_team_that_it_suits(kind, app, needs_github, teams):
    kind(str, needs_github=needs_github)
    rows.load(
        rows.installation(1),
        rows.installation(2, made_up=True),
        rows.installation(3, state="suspended"),
    )
    Installation.objects.create(id=4, account="stranger")

    start_scheduled("test")
    start_scheduled("test")

    assert teams_with_jobs() == teams


def test_work_for_no_one_team_is_one_job(kind, app):
    kind(str, needs_github=True, per_team=False)

    start_scheduled("test")

    assert teams_with_jobs() == [None]


def test_nothing_that_needs_github_starts_without_an_app(kind):
    kind(str, needs_github=True)
    rows.load(rows.installation())

    start_scheduled("test")

    assert teams_with_jobs() == []
