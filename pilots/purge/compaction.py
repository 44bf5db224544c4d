"""Rewrite SQLite's file and log, where deleted rows would otherwise stay readable."""

import time
from datetime import timedelta

from django.db import OperationalError, connection

from pilots.lib.errors import Aborted

PATIENCE = timedelta(seconds=60)


def compact() -> None:
    if connection.vendor != "sqlite":
        return
    try:
        if _rewrite():
            return
        remedy = "a long read is using them; run the purge again when it has ended"
    except OperationalError as error:
        remedy = f"{error}; with free space of twice the database's size, run the purge again"
    raise Aborted(f"the purge is not finished, as deleted rows remain in SQLite's files: {remedy}")


def _rewrite() -> bool:
    """Vacuum, and truncate the write-ahead log. False if a reader blocked the truncation."""
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        deadline = time.monotonic() + PATIENCE.total_seconds()
        while time.monotonic() < deadline:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            busy, *_ = cursor.fetchone()
            if not busy:
                return True
            time.sleep(0.1)
    return False
