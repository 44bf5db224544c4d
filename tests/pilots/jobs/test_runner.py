from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from django_q.models import OrmQ

from pilots.jobs.causes import WORKER_STOPPED
from pilots.jobs.kinds import Postponed
from pilots.jobs.queue import start_job
from pilots.jobs.runner import RETRY_DELAYS, retry, run_job
from pilots.lib.errors import Aborted
from pilots.models import Installation, Job
from tests.support import rows
from tests.support.jobs import run_due_jobs


@pytest.fixture(autouse=True)
def team(db):
    rows.load(rows.installation())


def messages():
    return [message.args()[0] for message in OrmQ.objects.order_by("pk")]


def test_a_job_keeps_its_outcome_and_result(kind):
    def count(job):
        job.result = {"seen": job.arguments["number"]}
        job.show_progress(3, 4)
        return "read\n3"

    kind(count)
    start_job("test", rows.TEAM, {"number": 7})

    [job] = run_due_jobs()

    assert (job.state, job.outcome, job.result) == ("done", "read 3", {"seen": 7})
    assert (job.done, job.total) == (3, 4)
    assert job.finished_at


def test_a_message_delivered_twice_runs_the_job_once(kind):
    runs = []
    kind(lambda job: runs.append(job.pk) or "")
    job = start_job("test", rows.TEAM)

    run_job(job.pk)
    run_job(job.pk)

    assert runs == [job.pk]


def test_a_burst_of_requests_is_one_job_and_one_message():
    jobs = {start_job("test", rows.TEAM, {"number": 1}).pk for _ in range(3)}

    assert messages() == list(jobs)


def test_news_during_a_run_is_handled_after_it_and_not_beside_it(kind):
    events = []

    def work(job):
        events.append("start")
        if len(events) == 1:
            run_job(start_job("test", rows.TEAM).pk)
            OrmQ.objects.all().delete()
        events.append("end")
        return ""

    kind(work)
    run_job(start_job("test", rows.TEAM).pk)
    [follower] = messages()
    run_job(follower)

    assert events == ["start", "end", "start", "end"]


def test_a_long_job_goes_on_from_its_checkpoint(kind):
    def climb(job):
        job.checkpoint["step"] = job.checkpoint.get("step", 0) + 1
        if job.checkpoint["step"] < 3:
            raise Postponed
        return f"{job.checkpoint['step']} steps"

    kind(climb)
    start_job("test", rows.TEAM)

    assert [job.outcome for job in run_due_jobs()] == ["3 steps"]


def test_a_postponed_job_and_its_message_wait_until_it_is_due(kind):
    later = timezone.now() + timedelta(hours=1)
    runs = []

    def wait(job):
        runs.append(job.pk)
        raise Postponed(later)

    kind(wait)
    job = start_job("test", rows.TEAM)
    run_job(job.pk)
    run_job(job.pk)

    assert len(runs) == 1
    assert OrmQ.objects.latest("pk").lock == later


def test_a_known_failure_ends_the_job_with_its_message(kind):
    def refuse(job):
        raise Aborted("the App lacks Members: read")

    kind(refuse)
    start_job("test", rows.TEAM)

    [job] = run_due_jobs()

    assert (job.state, job.outcome) == ("failed", "the App lacks Members: read")


def test_an_unexpected_failure_is_tried_again_then_given_up_without_quoting_it(kind, caplog):
    runs = []

    def crash(job):
        runs.append(job.pk)
        raise ValueError("a private " + "title")

    kind(crash)
    start_job("test", rows.TEAM)

    assert [job.state for job in run_due_jobs()] == ["waiting"]
    [job] = run_due_jobs(skip_waits=True)

    assert len(runs) == len(RETRY_DELAYS) + 1
    assert (job.state, job.outcome) == ("failed", "gave up after 5 tries: unexpected ValueError")
    assert "in crash" in caplog.text
    assert "a private title" not in caplog.text


def test_a_failed_step_leaves_the_checkpoint_as_it_was(kind):
    def crash(job):
        job.checkpoint["page"] = 2
        raise ValueError

    kind(crash)
    start_job("test", rows.TEAM)

    assert [job.checkpoint for job in run_due_jobs()] == [{}]


def test_an_unknown_kind_fails_by_name():
    start_job("gone", rows.TEAM)

    [job] = run_due_jobs()

    assert job.state == "failed"
    assert "gone" in job.outcome


@pytest.mark.parametrize(
    ("change", "needs_github", "runs"),
    [
        ({"made_up": True}, True, False),
        ({"made_up": True}, False, True),
        ({"state": "suspended"}, True, False),
        ({"enrolled_at": None}, False, False),
        ({"purge_started_at": timezone.now()}, False, False),
    ],
)
def test_a_job_runs_only_for_a_team_that_takes_part(kind, change, needs_github, runs):
    kind(lambda job: "ran", needs_github=needs_github)
    start_job("test", rows.TEAM)
    Installation.objects.update(**change)

    [job] = run_due_jobs()

    assert (job.state, job.outcome == "ran") == ("done", runs)


def test_a_job_whose_team_goes_while_it_runs_leaves_nothing(kind):
    kind(lambda job: str(Installation.objects.all().delete()))

    run_job(start_job("test", rows.TEAM).pk)

    assert not Job.objects.exists()


def test_a_worker_that_was_given_up_on_cannot_finish_the_job(kind):
    def slow(job):
        retry(Job.objects.get(pk=job.pk), "its worker stopped", WORKER_STOPPED)
        return "late"

    kind(slow)
    start_job("test", rows.TEAM)

    assert [job.state for job in run_due_jobs()] == ["waiting"]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_work_is_queued_behind_a_rival_request_that_has_already_started(transactional_db):
    def elsewhere(work):
        with ThreadPoolExecutor() as pool:
            pool.submit(lambda: (work(), connection.close())).result()

    def rival(execute, sql, *rest):
        if sql.startswith('INSERT INTO "pilots_job"') and not lost:
            lost.append(sql)
            elsewhere(lambda: start_job("test", None))
            try:
                return execute(sql, *rest)
            finally:
                elsewhere(lambda: Job.objects.update(state="running"))
        return execute(sql, *rest)

    lost = []
    with connection.execute_wrapper(rival):
        start_job("test", None)

    assert [job.state for job in Job.objects.order_by("pk")] == ["running", "queued"]
