"""The kinds of background work. Each app registers its own, in a module called `job_kinds`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from pilots.jobs.causes import NOT_TAKING_PART, Cause
from pilots.lib.errors import GraftError
from pilots.lib.registries import load_registrations
from pilots.models import Installation, Job
from pilots.models.teams import InstallationQuerySet


@dataclass(frozen=True)
class JobKind:
    """A kind of job. `run` does one step, and returns the outcome as one line.

    It must be idempotent and safe to interrupt. It may fill `job.result` and `job.checkpoint`,
    which are saved when it returns or raises `Postponed`. A `GraftError` fails the job with its
    message, a rate limit postpones it, and any other exception is retried.
    """

    name: str
    label: str
    run: Callable[[Job], str]
    cron_setting: str | None = None
    """The setting that holds its schedule, if it has one."""
    needs_github: bool = False
    """It runs only for live teams, and is not scheduled while the App has no credentials."""
    per_team: bool = True
    notices_unsuspension: bool = False
    """On request it runs for a suspended team too, since GitHub may have lifted the suspension."""
    lost_on_failure: str = "Nothing. What it had done is kept."

    def teams(self) -> InstallationQuerySet:
        """The teams that it is scheduled for."""
        return Installation.objects.live() if self.needs_github else Installation.objects.enrolled()

    def may_run_for(self, installation_id: int) -> bool:
        teams = self.teams()
        if self.notices_unsuspension:
            teams = Installation.objects.live_or_suspended()
        return teams.filter(pk=installation_id).exists()


class Postponed(Exception):
    """Ends a job's step. The job resumes at `until`, or else as soon as a worker is free."""

    def __init__(self, until: datetime | None = None, because: GraftError | None = None) -> None:
        self.until, self.because = until or timezone.now(), because


class Skipped(Exception):
    """Ends a job that has nothing to work on. The message says why."""

    def __init__(self, message: str, cause: Cause = NOT_TAKING_PART) -> None:
        super().__init__(message)
        self.cause = cause


def imported_late(path: str) -> Callable[[Job], str]:
    """A `run` that is imported on first use. Loading requests and jwt would slow every command."""
    return lambda job: import_string(path)(job)


def step_deadline() -> datetime:
    """When a step that starts now should raise `Postponed`, well before its worker is killed."""
    deadline: datetime = timezone.now() + settings.GRAFT_JOB_TIMEOUT / 5
    return deadline


def request_deadline() -> datetime:
    """When a step that starts now must stop sending requests, to leave time for the last answer."""
    return timezone.now() + timedelta(seconds=cast(int, settings.Q_CLUSTER["timeout"])) * 0.8


_kinds: dict[str, JobKind] = {}


def register(kind: JobKind) -> None:
    _kinds[kind.name] = kind


def job_kinds() -> dict[str, JobKind]:
    load_registrations("job_kinds")
    return _kinds
