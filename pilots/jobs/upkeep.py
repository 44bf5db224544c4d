"""Each cluster's tick: send a heartbeat, recover from crashes and prune old rows."""

import os
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.jobs.broker import TICK_EVERY, Broker, messages_ended
from pilots.jobs.queue import dispatch
from pilots.jobs.runner import PENDING, retry
from pilots.jobs.workers import cluster_name, is_abandoned
from pilots.models import Heartbeat, Job
from pilots.models.work import JobState
from pilots.records.base import upsert

KEEP_FINISHED = timedelta(days=14)
ROWS_A_TICK = 500


def tick() -> None:
    now = timezone.now()
    beat = Heartbeat(cluster=cluster_name(os.getpgrp()), beat_at=now)
    upsert([beat], unique=["cluster"], replaced=["beat_at"])
    for job in Job.objects.filter(state=JobState.RUNNING):
        if is_abandoned(job, now):
            retry(job, "its worker stopped")
    _dispatch_forgotten(now - TICK_EVERY)
    _prune(now - KEEP_FINISHED)


def due_jobs(by: datetime) -> QuerySet[Job]:
    """The jobs due at `by`, except those queued behind a job with the same key."""
    under_way = Job.objects.filter(state__in=[JobState.RUNNING, JobState.WAITING])
    return (
        Job.objects.filter(state__in=PENDING, due_at__lte=by)
        .exclude(state=JobState.QUEUED, key__in=under_way.values("key"))
        .order_by("due_at", "pk")
    )


def _dispatch_forgotten(by: datetime) -> None:
    # Resend only when the queue is empty: otherwise their messages may still be in it.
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
