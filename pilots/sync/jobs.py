"""The operations as jobs, which go in steps and hold no worker through a rate limit."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.utils import timezone

from pilots.github.auth import installation_client
from pilots.github.errors import InstallationGone, RateLimited
from pilots.github.limits import IMPATIENT
from pilots.jobs.kinds import Postponed, step_deadline
from pilots.lib.window import parse_time
from pilots.lib.wording import counted
from pilots.models import Installation, Job
from pilots.sync import operations, summaries, teams
from pilots.sync.run import Checkpoint, Run, SyncCounts

BURST = timedelta(seconds=2)
"""Opening a pull request sends several deliveries. A read waits this long for the rest."""


def discover(job: Job) -> str:
    try:
        return f"found {counted(teams.discover(IMPATIENT), 'installation')}"
    except RateLimited as limit:
        raise Postponed(limit.until) from None


def sync(job: Job) -> str:
    """Its argument `since` is a date. With it, all that has changed from that day is read."""
    since = parse_time(job.arguments["since"]) if "since" in job.arguments else None
    return _step(job, partial(operations.sync, since=since), summaries.of_sync)


def read(job: Job) -> str:
    if timezone.now() < job.created_at + BURST and not job.checkpoint:
        job.checkpoint = Checkpoint().model_dump(mode="json")
        raise Postponed(job.created_at + BURST)
    return _step(job, operations.read_news, summaries.of_read)


def sweep(job: Job) -> str:
    return _step(job, operations.sweep, summaries.of_sweep)


def reviewers(job: Job) -> str:
    """Its argument `since` is a date. Without it, every stored pull request is covered."""
    since = parse_time(job.arguments.get("since", "1970-01-01"))
    return _step(job, partial(operations.sync_reviewers, since=since), summaries.of_reviewers)


def _step(job: Job, operation: Callable[[Run], None], summary: Callable[[SyncCounts], str]) -> str:
    assert job.installation is not None
    state = Checkpoint.model_validate(job.checkpoint)
    try:
        with installation_client(job.installation.pk, IMPATIENT) as client:
            operation(Run(job.installation, client, state, step_deadline(), job.show_progress))
    except RateLimited as limit:
        raise Postponed(limit.until) from None
    except InstallationGone:
        discover(job)
        if Installation.objects.live().filter(pk=job.installation.pk).exists():
            raise
        return "skipped: the App was uninstalled or suspended"
    finally:
        job.checkpoint, job.result = state.model_dump(mode="json"), state.counts.model_dump()
    return summary(state.counts)
