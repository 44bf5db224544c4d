"""What to tell a user about a job that is held up or did not finish."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from pilots.jobs.causes import INCOMPLETE, cause_named, codes_that_block_github
from pilots.jobs.kinds import job_kinds
from pilots.jobs.schedules import wanted_schedules
from pilots.models import Installation, Job
from pilots.models.work import JobState

_REDONE_BY = {"read": "sync", "reviewers": "sync"}
"""For a kind with no schedule, the scheduled kind that also does its work."""
_NOT_COVERED_BY_SYNC = ["baseline", "live"]
"""Kinds that send requests which a sync does not, so a good sync does not clear their failure."""
_NOT_REPEATED = "It is not tried again by itself."


class Advice(NamedTuple):
    lost: str
    next: str
    remedy: str
    can_retry: bool


def has_gaps(job: Job) -> bool:
    """Whether it is a baseline that stored its run without some of the pull requests."""
    return job.kind == "baseline" and job.state == JobState.DONE and bool(job.result.get("skipped"))


def advice_on(job: Job) -> Advice | None:
    """Advice for a delayed, failed or incomplete job. None if the job is healthy."""
    if has_gaps(job) and not _is_superseded(job):
        lost = "The skipped pull requests, from this run. Its figures cover the rest."
        return Advice(lost, _NOT_REPEATED, INCOMPLETE.remedy, can_retry=True)
    if not job.cause and job.state != JobState.FAILED:
        return None
    cause, kind = cause_named(job.cause), job_kinds().get(job.kind)
    if not job.finished_at:
        resumes = f"It goes on by itself at {job.due_at:%H:%M} UTC, from where it stopped."
        return Advice("Nothing.", resumes, cause.remedy, can_retry=False)
    lost = kind.lost_on_failure if kind and job.state == JobState.FAILED else "Nothing."
    if _is_superseded(job):
        return Advice(lost, "A later job has taken over its work.", "Nothing.", can_retry=False)
    successor = _REDONE_BY.get(job.kind, job.kind)
    is_scheduled = successor in wanted_schedules() and not _is_for_chosen_days(job)
    if job.state == JobState.FAILED and is_scheduled:
        following = f"The next scheduled {successor} tries again."
    else:
        following = _NOT_REPEATED
    return Advice(lost, following, cause.remedy, can_retry=bool(kind) and cause.retry_helps)


def unresolved(failed: QuerySet[Job], team: Installation | None) -> QuerySet[Job]:
    """Leave out the failed jobs that later work of the same kind has made good.

    The team's `synced_at` and `swept_at` count too, since a run from the command line has no job.
    """
    succeeded = Job.objects.filter(
        Q(installation=OuterRef("installation")) | Q(installation=None, key=OuterRef("key")),
        kind=OuterRef("kind"),
        state=JobState.DONE,
        cause="",
        finished_at__gt=OuterRef("finished_at"),
    )
    if team and team.synced_at:
        by_sync = Q(kind__in=["sync", *_REDONE_BY]) | Q(cause__in=codes_that_block_github())
        failed = failed.exclude(
            by_sync & ~Q(kind__in=_NOT_COVERED_BY_SYNC), finished_at__lt=team.synced_at
        )
    if team and team.swept_at:
        failed = failed.exclude(kind="sweep", finished_at__lt=team.swept_at)
    return failed.filter(~Exists(succeeded))


def _is_superseded(job: Job) -> bool:
    if _is_for_chosen_days(job):
        return Job.objects.filter(
            key=job.key, state=JobState.DONE, cause="", finished_at__gt=job.finished_at
        ).exists()
    return not unresolved(Job.objects.filter(pk=job.pk), job.installation).exists()


def _is_for_chosen_days(job: Job) -> bool:
    """Whether the job is for specific days, which other jobs of its kind may not cover."""
    return job.kind == "baseline" or "since" in job.arguments
