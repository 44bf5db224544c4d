"""What to tell a user about a job that is held up or did not finish."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from pilots.jobs.causes import cause_named, codes_that_block_github
from pilots.jobs.kinds import job_kinds
from pilots.jobs.schedules import wanted_schedules
from pilots.models import Installation, Job
from pilots.models.work import JobState

_REDONE_BY = {"read": "sync", "reviewers": "sync"}
"""The scheduled kind that also does the work of one that has no schedule."""


class Advice(NamedTuple):
    lost: str
    next: str
    remedy: str
    can_retry: bool


def advice_on(job: Job) -> Advice | None:
    """None for a job that is going well, or has ended well."""
    if not job.cause and job.state != JobState.FAILED:
        return None
    cause, kind = cause_named(job.cause), job_kinds().get(job.kind)
    if not job.finished_at:
        resumes = f"It goes on by itself at {job.due_at:%H:%M} UTC, from where it stopped."
        return Advice("Nothing.", resumes, cause.remedy, can_retry=False)
    lost = kind.lost_on_failure if kind and job.state == JobState.FAILED else "Nothing."
    if _is_made_good(job):
        return Advice(lost, "A later job has made this good.", "Nothing.", can_retry=False)
    successor = _REDONE_BY.get(job.kind, job.kind)
    if job.state == JobState.FAILED and successor in wanted_schedules():
        following = f"The next scheduled {successor} tries again."
    else:
        following = "It is not tried again by itself."
    return Advice(lost, following, cause.remedy, can_retry=bool(kind) and cause.retry_helps)


def unmended(failed: QuerySet[Job], team: Installation | None) -> QuerySet[Job]:
    """Leave out the jobs whose fault has since gone: later work of the same kind succeeded.

    The team's own times count too, since a sync or sweep from the command line is no job.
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
        # No sync takes a baseline, so only another baseline makes one good.
        failed = failed.exclude(by_sync & ~Q(kind="baseline"), finished_at__lt=team.synced_at)
    if team and team.swept_at:
        failed = failed.exclude(kind="sweep", finished_at__lt=team.swept_at)
    return failed.filter(~Exists(succeeded))


def _is_made_good(job: Job) -> bool:
    return not unmended(Job.objects.filter(pk=job.pk), job.installation).exists()
