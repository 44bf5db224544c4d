"""Run one step of a job, and record its outcome."""

import logging
import traceback
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from pilots.github.errors import RateLimited
from pilots.jobs import causes
from pilots.jobs.kinds import Postponed, Skipped, job_kinds
from pilots.jobs.queue import dispatch
from pilots.jobs.workers import worker_name
from pilots.lib.errors import GraftError, UsageError
from pilots.lib.terminal import one_line
from pilots.models import Job
from pilots.models.teams import InstallationState
from pilots.models.work import JobState

logger = logging.getLogger(__name__)

RETRY_DELAYS = [timedelta(seconds=seconds) for seconds in (2, 30, 120, 600)]
"""The wait after each unexpected failure in a row. One more failure ends the job."""
PENDING = [JobState.QUEUED, JobState.WAITING]


def run_job(job_id: int) -> None:
    """Run the job's next step, unless the job is deleted, not due, or already running."""
    job = _claim(job_id)
    if job is None:
        return
    try:
        outcome = run_step(job)
    except Postponed as postponed:
        _postpone(job, postponed.until, postponed.because)
    except RateLimited as limit:
        _postpone(job, limit.until, limit)
    except Skipped as skipped:
        job.cause = skipped.cause.code
        _finish(job, JobState.DONE, f"skipped: {skipped}")
    except GraftError as error:
        job.cause = causes.cause_of(error).code
        _finish(job, JobState.FAILED, str(error), "result")
    except Exception as error:
        # The exception's message is left out: it may quote a title or a comment.
        reason = f"unexpected {type(error).__name__}"
        frames = "".join(traceback.format_tb(error.__traceback__))
        logger.error("%s met an %s\n%s", job, reason, frames.rstrip())
        retry(job, reason, causes.UNEXPECTED)
    else:
        job.cause = ""
        _finish(job, JobState.DONE, outcome, "checkpoint", "result")


def run_step(job: Job) -> str:
    kind = job_kinds().get(job.kind)
    if kind is None:
        raise UsageError(f"this version of Graft has no job called {job.kind}")
    if job.installation and not kind.may_run_for(job.installation.pk):
        if job.installation.state == InstallationState.SUSPENDED:
            raise Skipped("the App is suspended on GitHub", causes.SUSPENDED)
        raise Skipped("the team is not taking part")
    return kind.run(job)


def retry(job: Job, reason: str, cause: causes.Cause) -> None:
    """Schedule a retry of a running job's step, or fail the job after too many."""
    job.failures, job.cause = job.failures + 1, cause.code
    if job.failures > len(RETRY_DELAYS):
        _finish(job, JobState.FAILED, f"gave up after {job.failures} tries: {reason}")
    else:
        job.state, job.outcome = JobState.WAITING, f"will try again: {reason}"
        job.due_at = timezone.now() + RETRY_DELAYS[job.failures - 1]
        _save_step(job)


def _postpone(job: Job, until: datetime, because: GraftError | None) -> None:
    job.state, job.due_at, job.failures = JobState.WAITING, until, 0
    job.outcome = f"paused: {because}" if because else ""
    job.cause = causes.cause_of(because).code if because else ""
    _save_step(job, "checkpoint", "result")


def _claim(job_id: int) -> Job | None:
    now = timezone.now()
    job = Job.objects.filter(pk=job_id)
    try:
        with transaction.atomic():
            claimed = job.filter(state__in=PENDING, due_at__lte=now).update(
                state=JobState.RUNNING, started_at=now, worker=worker_name(), outcome="", cause=""
            )
            return job.get() if claimed else None
    except IntegrityError:
        return None  # A job with this key is running. It dispatches this one when it ends.


def _finish(job: Job, state: JobState, outcome: str, *fields: str) -> None:
    job.state, job.outcome, job.finished_at = state, one_line(outcome), timezone.now()
    _save_step(job, *fields)
    if state == JobState.FAILED:
        logger.warning("%s failed", job)


@transaction.atomic
def _save_step(job: Job, *fields: str) -> None:
    """Save the end of a step, unless the job was purged or given to another worker meanwhile."""
    ours = Job.objects.filter(pk=job.pk, state=JobState.RUNNING, started_at=job.started_at)
    saved = ("state", "outcome", "cause", "failures", "due_at", "finished_at", *fields)
    if not ours.update(**{field: getattr(job, field) for field in saved}):
        return
    if job.state == JobState.WAITING:
        dispatch(job)
    elif follower := Job.objects.filter(key=job.key, state=JobState.QUEUED).first():
        dispatch(follower)
