"""Queue pull requests to be read. Webhooks import this, so keep the GitHub client out of it."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.jobs.queue import start_job
from pilots.models import Change

# Raw SQL: each webhook runs these under SQLite's write lock, which the ORM holds 5 times as long.
_MARK_FOR_READ = """
    INSERT INTO pilots_change
        (repository_id, number, seen_at, read_due_at, author_login, author_kind, head_sha)
    VALUES (%s, %s, %s, %s, '', '', '')
    ON CONFLICT (repository_id, number) DO UPDATE SET read_due_at = excluded.read_due_at
"""
_LOCK_QUEUED_READ = """
    UPDATE pilots_job SET kind = kind
    WHERE state = 'queued' AND kind = 'read' AND installation_id = %s
"""


def locked(changes: QuerySet[Change]) -> QuerySet[Change]:
    """Lock pull requests. Every writer uses this order, to avoid deadlocks."""
    return changes.select_for_update(no_key=True).order_by("repository_id", "number")


@transaction.atomic
def queue_reads(changes: QuerySet[Change]) -> bool:
    """Mark them all to be read again, and return whether there are any."""
    return bool(
        list(locked(changes).values_list("pk"))
        and changes.update(read_due_at=timezone.now(), updated_at=None)
    )


def request_reads(installation_id: int, pulls: Iterable[tuple[int, int]]) -> None:
    """Queue a read of the team's pull requests, each given as a repository id and a number.

    One job reads all that are marked, so a burst of webhooks costs a few requests.
    """
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.executemany(_MARK_FOR_READ, [(*pull, now, now) for pull in sorted(pulls)])
        # Lock the queued job, so that no worker starts it before these marks are committed.
        cursor.execute(_LOCK_QUEUED_READ, [installation_id])
        if not cursor.rowcount:
            start_job("read", installation_id)
