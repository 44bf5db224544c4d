"""Noting that a pull request must be read. This module is light: it does not load the client."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.jobs.queue import start_job
from pilots.models import Change

# Each webhook runs these while it holds SQLite's one write lock, where the time that the ORM takes
# to build a statement would set the rate of intake. Both databases take them as they are.
_MARK_OWED = """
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
    """Every writer locks pull requests in this order, so that no two wait for each other."""
    return changes.select_for_update(no_key=True).order_by("repository_id", "number")


@transaction.atomic
def queue_reads(changes: QuerySet[Change]) -> bool:
    """Have them all read again, and say whether there are any."""
    return bool(
        list(locked(changes).values_list("pk"))
        and changes.update(read_due_at=timezone.now(), updated_at=None)
    )


def request_reads(installation_id: int, pulls: Iterable[tuple[int, int]]) -> None:
    """Have the team's pull requests read soon. Each is a repository id and a number.

    One job reads all that the team is owed, so a burst of news costs a few requests.
    """
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.executemany(_MARK_OWED, [(*pull, now, now) for pull in sorted(pulls)])
        # The lock keeps a worker from starting the job before this news is committed.
        cursor.execute(_LOCK_QUEUED_READ, [installation_id])
        if not cursor.rowcount:
            start_job("read", installation_id)
