"""Queue the jobs that close gaps. Viewing a report triggers this, so it is rate-limited."""

from collections.abc import Iterable
from datetime import date, timedelta

from django.db.models import Q
from django.utils import timezone

from pilots.jobs.queue import start_job
from pilots.lib.window import today
from pilots.models import Job

MOST_JOBS, IN_PERIOD = 3, timedelta(minutes=10)
"""How often one kind of job is tried for a team, when it fails to close a gap."""
FURTHEST_BACK = timedelta(days=366)
"""The limit on catching up, lest a mistyped year read all history. A pilot's start is exempt."""


def is_automatic(job: str | None, since: date | None) -> bool:
    """Whether the console starts this work by itself."""
    return job is not None and (since is None or since >= today() - FURTHEST_BACK)


def catch_up(work: Iterable[tuple[int, str | None, date | None]]) -> None:
    """Queue each (team id, kind of job, day to go back to), unless that kind is under way."""
    wanted: dict[tuple[int, str], date | None] = {}
    for team, kind, since in work:
        if kind and is_automatic(kind, since):
            wanted[team, kind] = wanted.get((team, kind)) or since
    recent = Q(finished_at=None) | Q(created_at__gte=timezone.now() - IN_PERIOD)
    for (team, kind), since in wanted.items():
        jobs = Job.objects.filter(recent, installation=team, kind=kind)
        ends = list(jobs.values_list("finished_at", flat=True))
        if None not in ends and len(ends) < MOST_JOBS:
            start_job(kind, team, {"since": str(since)} if since else None)
