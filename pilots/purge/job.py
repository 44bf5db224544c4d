"""A purge in the background, for callers that poll."""

from django.db import transaction
from django.utils import timezone

from pilots.jobs.kinds import JobKind, Postponed, step_deadline
from pilots.jobs.queue import start_job
from pilots.models import Installation, Job
from pilots.purge.operations import begin_purge, finish_purge


@transaction.atomic
def start_purge(
    team: Installation, confirm: str, *, even_if_active: bool = False, clear_notes: bool = False
) -> Job:
    """Begin the purge and queue the rest. The finished job's result is the `Purge`, as JSON."""
    begin_purge(team, confirm, even_if_active=even_if_active)
    return queue_purge(team.pk, clear_notes=clear_notes)


def queue_purge(installation_id: int, *, clear_notes: bool = False) -> Job:
    """Queue the rest of a purge. For one that has ended, the job gives its receipt again."""
    # The job belongs to no team, or it would delete itself.
    return start_job(
        PURGE.name, None, {"installation": installation_id, "clear_notes": clear_notes}
    )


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

    purge = finish_purge(
        job.arguments["installation"],
        progress,
        clear_all_notes=job.arguments.get("clear_notes", False),
    )
    total = sum(purge.counts.values())
    job.show_progress(total, total)
    job.result = purge.model_dump(mode="json")
    return f"purged installation {purge.installation}: {total:,} rows"


PURGE = JobKind("purge", "Purge a team", _run, per_team=False)
