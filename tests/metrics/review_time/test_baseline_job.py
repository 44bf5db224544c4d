from dataclasses import replace
from datetime import date, timedelta

import pytest
from django.utils import timezone

from metrics.models import DailyCounts, ReviewTimeRun
from metrics.review_time.baseline import queue_run, run_baseline_job
from metrics.review_time.plan import BaselinePlan
from pilots.jobs.queue import start_job
from pilots.jobs.runner import run_job
from pilots.jobs.schedules import wanted_schedules
from pilots.lib.window import Window
from pilots.models import Repository
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.github.server import primary_limit
from tests.support.jobs import run_due_jobs, slow_down
from tests.support.review_times import reviewed_pulls

PLAN = BaselinePlan(Window(date(2026, 10, 1), date(2026, 11, 1)))


@pytest.fixture
def three_pages(github, api, settings):
    """A job reads one of them in each step."""
    settings.GRAFT_JOB_TIMEOUT = timedelta()
    github.page_size = 3
    reviewed_pulls(api, 8)


def queue(plan=PLAN):
    return queue_run(Repository.objects.get(), plan)


def test_a_job_goes_in_steps_and_counts_only_after_the_last(three_pages, baseline):
    job = queue()
    for prs in (3, 6):
        run_job(job.pk)
        assert ReviewTimeRun.objects.get(finished_at=None).prs.count() == prs

    [job] = run_due_jobs()
    assert (job.state, job.outcome) == ("done", "measured 8 pull requests")
    run = ReviewTimeRun.objects.finished().get(pk=job.result["run"])
    assert run.aggregates == baseline("--dry-run", "--json").json()["aggregates"]


def test_a_job_gets_past_pages_of_newer_pull_requests(three_pages, api):
    reviewed_pulls(api, 14, "2026-12-01T00:00:00Z")
    queue()
    assert run_due_jobs()[0].result["prs"] == 8


def test_a_rate_limit_postpones_the_job_without_holding_its_worker(three_pages, github):
    github.fail(primary_limit(1800), when="pullRequests", after=1)
    queue()
    [job] = run_due_jobs()
    assert (job.state, github.waits) == ("waiting", [])
    assert job.due_at > timezone.now() + timedelta(minutes=25)
    assert run_due_jobs(skip_waits=True)[0].result["prs"] == 8


def test_an_outage_costs_none_of_the_pages_already_read(three_pages, github):
    github.fail(Reply(500), when="pullRequests", after=1, times=4)
    queue()
    assert run_due_jobs(skip_waits=True)[0].result["prs"] == 8
    assert sum("pullRequests" in request.query for request in github.requests) == 3 + 4
    assert ReviewTimeRun.objects.get().requests == len(github.requests)


def test_an_outage_that_lasts_fails_the_job_and_leaves_no_run(three_pages, github):
    github.fail(Reply(500), when="pullRequests", after=1, times=999)
    queue()
    [job] = run_due_jobs(skip_waits=True)
    assert job.state == "failed"
    assert "HTTP 500" in job.outcome
    assert not ReviewTimeRun.objects.exists()


def test_the_request_limit_spans_the_steps_and_a_failed_job_leaves_no_run(three_pages, github):
    queue(replace(PLAN, max_requests=4))
    [job] = run_due_jobs()
    assert (job.state, len(github.requests)) == ("failed", 4)
    assert "limit of 4 requests" in job.outcome
    assert not ReviewTimeRun.objects.exists()


def test_repeating_a_finished_job_reads_and_stores_nothing(three_pages, github):
    queue()
    [job] = run_due_jobs()
    github.requests.clear()
    assert run_baseline_job(job) == job.outcome
    assert (ReviewTimeRun.objects.count(), github.requests) == (1, [])


def test_a_run_keeps_the_working_hours_that_it_began_with(three_pages, graft):
    run_job(queue().pk)
    graft("graft_working_hours", "--installation", rows.TEAM, "--set", "Mon-Fri 9-18 UTC")
    run_due_jobs()
    run = ReviewTimeRun.objects.get()
    assert (run.schedule, run.aggregates["all"]["workingMinutesToMerge"]["n"]) == ("", 0)


def test_a_job_whose_repository_has_gone_does_nothing(api, github):
    queue()
    Repository.objects.all().delete()
    assert run_due_jobs()[0].outcome.startswith("skipped")
    assert github.requests == []


class TestOnASlowGitHub:
    @pytest.fixture
    def run(self, github, settings, monkeypatch):
        """Run the job to its end, and check that no step lasted long enough to be killed."""
        steps = slow_down(github, monkeypatch)

        def run():
            queue()
            [job] = run_due_jobs(skip_waits=True)
            assert max(steps) < settings.Q_CLUSTER["timeout"]
            return job

        return run

    def test_a_page_that_outlasts_a_step_is_halved(self, github, api, run):
        for pull in reviewed_pulls(api, 12):
            pull.labels += [f"label{n}" for n in range(200)]
        github.page_size = 10  # so that each takes 19 more requests

        assert run().outcome == "measured 12 pull requests"

    def test_one_that_outlasts_a_step_alone_is_skipped(self, github, api, run):
        reviewed_pulls(api, 3)[1].labels += [f"label{n}" for n in range(40)]
        github.page_size, github.latency = 2, 15
        job = run()

        assert (job.state, job.result["prs"], job.result["skipped"]) == ("done", 2, 1)

    def test_those_that_always_time_out_are_skipped_and_counted_if_in_the_period(self, api, run):
        pulls = reviewed_pulls(api, 30) + reviewed_pulls(api, 2, "2026-12-01T00:00:00Z")
        for heavy in (0, 10, 11, 31):
            pulls[heavy].too_heavy = True
        job = run()

        assert (job.state, job.result["prs"], job.result["skipped"]) == ("done", 27, 3)

    def test_the_size_that_worked_is_kept_between_steps(self, github, api, run):
        reviewed_pulls(api, 48)
        github.most_at_once, github.latency = 12, 15

        assert (run().result["prs"], github.time_outs) == (48, 2)


def test_the_rollup_is_a_nightly_job(api):
    assert wanted_schedules()["rollup"] == "15 2 * * *"
    start_job("rollup", rows.TEAM)
    assert run_due_jobs()[0].state == "done"
    assert DailyCounts.objects.count() == 7
