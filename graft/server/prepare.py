"""Start-up work, done before any request or job."""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection

from pilots.jobs.schedules import set_schedules
from pilots.lib.command import schema_is_current

FIRST_USER = "admin"
START_LOCK = int.from_bytes(b"graft")


def prepare() -> str | None:
    """Migrate and set the schedules. Returns the first user's password, if it made that user."""
    with _one_start_at_a_time():
        if not schema_is_current():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        set_schedules()
        if User.objects.exists():
            return None
        password = secrets.token_urlsafe(15)
        User.objects.create_superuser(FIRST_USER, password=password)
        return password


@contextmanager
def _one_start_at_a_time() -> Iterator[None]:
    """Hold a lock, so that servers that start together do not each migrate."""
    if connection.vendor == "sqlite":
        with (settings.GRAFT_DATA_DIR / "start.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [START_LOCK])
        try:
            yield
        finally:
            connection.close()  # The lock goes with the session.
