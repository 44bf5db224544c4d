"""Queue background work. A job is a `Job` row, and its django-q2 message holds only the id."""

import hashlib
import json
from collections.abc import Mapping

from django.db import IntegrityError, transaction

from pilots.jobs.broker import send
from pilots.models import Job
from pilots.models.work import JobState


def start_job(
    kind: str, installation_id: int | None, arguments: Mapping[str, object] | None = None
) -> Job:
    """Queue a job, or return the identical one that is already queued."""
    arguments = dict(arguments or {})
    identity = json.dumps([kind, installation_id, arguments], sort_keys=True)
    key = hashlib.sha256(identity.encode()).hexdigest()
    # Lock the queued job, so that no worker starts it before the caller commits.
    queued = Job.objects.select_for_update().filter(key=key, state=JobState.QUEUED)
    with transaction.atomic():
        # Retry, unlike `get_or_create`: a rival's job may block our insert and then start running.
        while (job := queued.first()) is None:
            job = Job(key=key, kind=kind, installation_id=installation_id, arguments=arguments)
            if _insert(job):
                dispatch(job)
                break
    return job


def _insert(job: Job) -> bool:
    """Insert the job. False if another caller has just queued the same."""
    try:
        with transaction.atomic():
            job.save()
    except IntegrityError as error:
        if "one_job_queued" not in str(error):
            raise
        return False
    return True


def dispatch(job: Job) -> None:
    """Send a message that runs the job when it is due. A duplicate is harmless."""
    send("pilots.jobs.runner.run_job", job.pk, team=job.installation_id, due_at=job.due_at)
