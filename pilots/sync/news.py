"""Noting that a pull request must be read. This module is light: it does not load the client."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.jobs.queue import start_job
from pilots.models import Change, Job
from pilots.models.work import JobState
from pilots.records.base import upsert


def locked(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Every writer locks pull requests in this order, so that no two wait for each other."""
    return changes.select_for_update(no_key=True).order_by("repository_id", "number")


def request_reads(installation_id: int, pulls: Iterable[tuple[int, int]]) -> None:
    """Have the team's pull requests read soon. Each is a repository id and a number.

    One job reads all that the team is owed, so a burst of news costs a few requests.
    """
    now = timezone.now()
    changes = [
        Change(repository_id=repository, number=number, read_due_at=now)
        for repository, number in sorted(pulls)
    ]
    with transaction.atomic(savepoint=False):
        upsert(changes, ["repository_id", "number"], ["read_due_at"])
        # In a burst the job is nearly always queued already, and this is the cheapest way to see
        # that while locking it, so that no worker starts it before the news is committed.
        queued = Job.objects.filter(
            state=JobState.QUEUED, kind="read", installation=installation_id
        )
        if not queued.update(kind="read"):
            start_job("read", installation_id)
