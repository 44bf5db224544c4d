"""Run the sync operations as jobs: in resumable steps, freeing the worker during a rate limit."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial

from django.utils import timezone

from pilots.github.auth import installation_client
from pilots.github.errors import InstallationGone
from pilots.github.limits import IMPATIENT
from pilots.jobs.causes import Incomplete, cause_of
from pilots.jobs.kinds import Postponed, Skipped, request_deadline, step_deadline
from pilots.lib.window import parse_time
from pilots.lib.wording import counted
from pilots.models import Installation, Job
from pilots.sync import operations, summaries, teams
from pilots.sync.run import Checkpoint, Run, SyncCounts

BURST = timedelta(seconds=2)
"""How long a read is debounced: opening a pull request sends several webhooks at once."""


def discover(job: Job) -> str:
    return f"found {counted(teams.discover(IMPATIENT), 'installation')}"


def sync(job: Job) -> str:
    """The optional argument `since`, a date, also rereads what has changed from that day."""
    since = parse_time(job.arguments["since"]) if "since" in job.arguments else None
    return _step(job, partial(operations.sync, since=since), summaries.of_sync)


def read(job: Job) -> str:
    if timezone.now() < job.created_at + BURST and not job.checkpoint:
        job.checkpoint = Checkpoint().model_dump(mode="json")
        raise Postponed(job.created_at + BURST)
    return _step(job, operations.read_queued, summaries.of_read)


def sweep(job: Job) -> str:
    """The optional argument `full` also covers old pull requests that were polled today."""
    full = job.arguments.get("full", False)
    return _step(job, partial(operations.sweep, full=full), summaries.of_sweep)


def reviewers(job: Job) -> str:
    """The optional argument `since`, a date, leaves out pull requests opened before it."""
    since = parse_time(job.arguments.get("since", "1970-01-01"))
    return _step(job, partial(operations.sync_reviewers, since=since), summaries.of_reviewers)


def _step(job: Job, operation: Callable[[Run], None], summary: Callable[[SyncCounts], str]) -> str:
    assert job.installation is not None
    state = Checkpoint.model_validate(job.checkpoint)
    limits = replace(IMPATIENT, deadline=request_deadline())
    try:
        with installation_client(job.installation.pk, limits) as client:
            run = Run(job.installation, client, state, step_deadline(), job.show_progress)
            run.perform(operation)
    except InstallationGone as error:
        discover(job)
        if Installation.objects.live().filter(pk=job.installation.pk).exists():
            raise
        raise Skipped(str(error), cause_of(error)) from None
    finally:
        job.checkpoint, job.result = state.model_dump(mode="json"), state.counts.model_dump()
    if state.withheld:
        raise Incomplete(f"{state.withheld}. Otherwise: {summary(state.counts)}")
    return summary(state.counts)
