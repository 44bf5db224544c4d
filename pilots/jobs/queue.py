"""Asks for background work. django-q2 carries only a job's id; the job itself is our row."""

import hashlib
import json
from collections.abc import Mapping

from django.db import IntegrityError, transaction
from django_q.tasks import async_task

from pilots.jobs.broker import Broker
from pilots.models import Job
from pilots.models.work import JobState


def start_job(
    kind: str, installation_id: int | None, arguments: Mapping[str, object] | None = None
) -> Job:
    """Queue the work, or return the job that is already queued for the same."""
    arguments = dict(arguments or {})
    identity = json.dumps([kind, installation_id, arguments], sort_keys=True)
    key = hashlib.sha256(identity.encode()).hexdigest()
    # The lock keeps a worker from starting the job before the caller's news is committed.
    queued = Job.objects.select_for_update().filter(key=key, state=JobState.QUEUED)
    with transaction.atomic():
        # `get_or_create` would fail if another caller's job were both queued and started meanwhile.
        while (job := queued.first()) is None:
            job = Job(key=key, kind=kind, installation_id=installation_id, arguments=arguments)
            if _insert(job):
                dispatch(job)
                break
    return job


def _insert(job: Job) -> bool:
    """False if the same work has just been queued."""
    try:
        with transaction.atomic():
            job.save()
    except IntegrityError as error:
        if "one_job_queued" not in str(error):
            raise
        return False
    return True


def dispatch(job: Job) -> None:
    """Have a worker look at the job when it is due. Telling twice is harmless."""
    async_task(
        "pilots.jobs.runner.run_job",
        job.pk,
        group=message_group(job.installation_id),
        broker=Broker(due_at=job.due_at),
    )


def message_group(installation_id: int | None) -> str:
    return f"inst:{installation_id}"
