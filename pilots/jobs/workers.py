"""The names of workers and clusters, and whether they are alive."""

import os
import socket
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Max

from pilots.models import Heartbeat, Job

# django-q2 ends a step at the time-out; the margin allows for clocks that differ between hosts.
LONGEST_STEP: timedelta = settings.GRAFT_JOB_TIMEOUT + timedelta(minutes=1)


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def cluster_name(process_group: int) -> str:
    return f"{socket.gethostname()}:{process_group}"


def cluster_of(worker: str) -> str | None:
    """The cluster of a worker on this host, or None if the worker is elsewhere or has died."""
    host, _, pid = worker.rpartition(":")
    try:
        return cluster_name(os.getpgid(int(pid))) if host == socket.gethostname() else None
    except ProcessLookupError:
        return None


def is_abandoned(job: Job, now: datetime) -> bool:
    """Whether a job marked as running has no worker. The caller must be running no job itself."""
    if job.worker == worker_name() or not job.started_at or job.started_at < now - LONGEST_STEP:
        return True
    return job.worker.startswith(f"{socket.gethostname()}:") and not cluster_of(job.worker)


def last_heartbeat() -> datetime | None:
    """When a worker of any cluster was last seen taking work."""
    latest: datetime | None = Heartbeat.objects.aggregate(latest=Max("beat_at"))["latest"]
    return latest
