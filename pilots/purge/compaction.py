"""Rewrite SQLite's file and log, where deleted rows would otherwise stay readable."""

import time
from datetime import timedelta

from django.db import connection

from pilots.lib.errors import Aborted

PATIENCE = timedelta(seconds=60)


def compact() -> None:
    if connection.vendor != "sqlite":
        return
    deadline = time.monotonic() + PATIENCE.total_seconds()
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        while time.monotonic() < deadline:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            busy, *_ = cursor.fetchone()
            if not busy:
                return
            time.sleep(0.1)
    raise Aborted(
        "the team is deleted, but a long read keeps its old pages in SQLite's files: "
        "run the purge again when that read has ended"
    )
