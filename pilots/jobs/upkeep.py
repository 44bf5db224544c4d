"""Each cluster's tick: send a heartbeat, recover from crashes and prune old rows."""

import os
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.jobs.broker import TICK_EVERY, Broker, messages_ended
from pilots.jobs.causes import STEP_TOO_LONG, WORKER_STOPPED, Cause
from pilots.jobs.kinds import job_kinds
from pilots.jobs.queue import dispatch
from pilots.jobs.runner import PENDING, retry
from pilots.jobs.workers import cluster_name, is_abandoned, last_heartbeat
from pilots.models import Heartbeat, Job
from pilots.models.work import JobState
from pilots.records.base import upsert

KEEP_FINISHED = timedelta(days=14)
ROWS_A_TICK = 500


def tick() -> None:
    now = timezone.now()
    for job in Job.objects.filter(state=JobState.RUNNING):
        if is_abandoned(job, now):
            retry(job, *_why_abandoned(job, now))
    beat = Heartbeat(cluster=cluster_name(os.getpgrp()), beat_at=now)
    upsert([beat], unique=["cluster"], replaced=["beat_at"])
    _dispatch_forgotten(now - TICK_EVERY)
    _prune(now - KEEP_FINISHED)


def _why_abandoned(job: Job, now: datetime) -> tuple[str, Cause]:
    """Tell a time-out from a crash by the step's age: django-q2 kills a worker that overruns."""
    beat_at = last_heartbeat()
    limit: timedelta = settings.GRAFT_JOB_TIMEOUT
    # With no recent heartbeat the server was down, and the step's age says nothing.
    was_up = beat_at and beat_at > now - 2 * limit
    if not (was_up and job.started_at and job.started_at <= now - limit):
        return "its worker stopped", WORKER_STOPPED
    kind = job_kinds().get(job.kind)
    hint = ", most likely on a request to GitHub that hung" if kind and kind.needs_github else ""
    return f"a step was ended after {limit.total_seconds() / 60:g} minutes{hint}", STEP_TOO_LONG


def due_jobs(by: datetime) -> QuerySet[Job]:
    """The jobs due at `by`, except those queued behind a job with the same key."""
    under_way = Job.objects.filter(state__in=[JobState.RUNNING, JobState.WAITING])
    return (
        Job.objects.filter(state__in=PENDING, due_at__lte=by)
        .exclude(state=JobState.QUEUED, key__in=under_way.values("key"))
        .order_by("due_at", "pk")
    )


def _dispatch_forgotten(by: datetime) -> None:
    # Resend lost messages, but only when the queue is empty: until then they may still be in it.
    if Broker().queue_size() == 0 and (forgotten := list(due_jobs(by)[:ROWS_A_TICK])):
        with transaction.atomic():
            for job in forgotten:
                dispatch(job)


def _prune(before: datetime) -> None:
    for old in (
        Job.objects.filter(finished_at__lt=before),
        Heartbeat.objects.filter(beat_at__lt=before),
        messages_ended(before),
    ):
        if keys := list(old.values_list("pk", flat=True)[:ROWS_A_TICK]):
            old.filter(pk__in=keys).delete()
