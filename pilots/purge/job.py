"""A purge in the background, for callers that poll."""

from django.db import transaction
from django.utils import timezone

from pilots.jobs.kinds import JobKind, Postponed, step_deadline
from pilots.jobs.queue import start_job
from pilots.models import Installation, Job
from pilots.purge.operations import begin_purge, finish_purge


@transaction.atomic
def start_purge(team: Installation, confirm: str, *, even_if_active: bool = False) -> Job:
    """Begin the purge and queue the rest. The finished job's result is the `Purge`, as JSON."""
    begin_purge(team, confirm, even_if_active=even_if_active)
    # The job belongs to no team, or it would delete itself.
    return start_job(PURGE.name, None, {"installation": team.pk})


def _run(job: Job) -> str:
    deadline = step_deadline()
    shown = -1

    def progress(done: int, total: int | None) -> None:
        nonlocal shown
        if (percent := done * 100 // (total or 1)) != shown:
            shown = percent
            job.show_progress(done, total)
        if timezone.now() >= deadline:
            raise Postponed

    purge = finish_purge(job.arguments["installation"], progress)
    total = sum(purge.counts.values())
    job.show_progress(total, total)
    job.result = purge.model_dump(mode="json")
    return f"purged installation {purge.installation}: {total:,} rows"


PURGE = JobKind("purge", "Purge a team", _run, per_team=False)
