"""Background work without a cluster."""

from datetime import timedelta

from django.utils import timezone

from pilots.jobs import runner
from pilots.jobs.runner import run_job
from pilots.jobs.upkeep import due_jobs
from pilots.models import Job

MOST_STEPS = 10_000


def run_due_jobs(*, skip_waits=False):
    """Run jobs in this process until none is due, and return those that ran, as they now are.

    With `skip_waits`, a job that was postponed or is to be tried again goes on at once.
    """
    ran = set()
    for _ in range(MOST_STEPS):
        if skip_waits:
            Job.objects.filter(due_at__gt=timezone.now()).update(due_at=timezone.now())
        job = due_jobs(timezone.now()).first()
        if job is None:
            return list(Job.objects.filter(pk__in=ran).order_by("pk"))
        run_job(job.pk)
        ran.add(job.pk)
    raise AssertionError(f"{job} never ends")


def slow_down(github, monkeypatch):
    """Make a request take 1.6 s and a time-out 10 s, on a made-up clock that nobody waits for.

    Returns a list that gains the seconds of each job's step.
    """
    real_now, run_step, steps = timezone.now, runner.run_step, []
    github.sleep, github.latency, github.time_out_seconds = github.waits.append, 1.6, 10

    def timed(job):
        began = sum(github.waits)
        try:
            return run_step(job)
        finally:
            steps.append(sum(github.waits) - began)

    monkeypatch.setattr(timezone, "now", lambda: real_now() + timedelta(seconds=sum(github.waits)))
    monkeypatch.setattr(runner, "run_step", timed)
    return steps
