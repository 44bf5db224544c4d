"""The tick that each cluster runs every few seconds, which makes good what a crash lost."""

import os
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django_q.models import Task

from pilots.jobs.broker import TICK_EVERY, Broker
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
    """The jobs that are due by then, and not queued behind the same work."""
    under_way = Job.objects.filter(state__in=[JobState.RUNNING, JobState.WAITING])
    return (
        Job.objects.filter(state__in=PENDING, due_at__lte=by)
        .exclude(state=JobState.QUEUED, key__in=under_way.values("key"))
        .order_by("due_at", "pk")
    )


def _dispatch_forgotten(by: datetime) -> None:
    # While messages wait, theirs may be among them, and sending more would only feed the backlog.
    if Broker().queue_size() == 0 and (forgotten := list(due_jobs(by)[:ROWS_A_TICK])):
        with transaction.atomic():
            for job in forgotten:
                dispatch(job)


def _prune(before: datetime) -> None:
    for old in (
        Job.objects.filter(finished_at__lt=before),
        Heartbeat.objects.filter(beat_at__lt=before),
        Task.objects.filter(stopped__lt=before),
    ):
        if keys := list(old.values_list("pk", flat=True)[:ROWS_A_TICK]):
            old.filter(pk__in=keys).delete()
