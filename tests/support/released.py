"""The fixtures that the release wrote. `tests/released/README.md` describes them."""

import json
import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import patch

from django.contrib.contenttypes.models import ContentType
from django.db import connection

FOLDER = Path(__file__).parents[1] / "released/0.1.0"


def released_text(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def released_json(name):
    return json.loads(released_text(name))


def as_released(today, released):
    """`today` without the keys that `released` lacks, so that the two can be compared."""
    if isinstance(today, dict) and isinstance(released, dict):
        return {key: as_released(today[key], released[key]) for key in released if key in today}
    if isinstance(today, list) and isinstance(released, list) and len(today) == len(released):
        return list(map(as_released, today, released))
    return today


@contextmanager
def empty_database(folder):
    """A new database on the engine under test, which this process uses in place of its own."""
    on_sqlite = connection.vendor == "sqlite"
    name = str(folder / "other.db") if on_sqlite else f"test_graft_other_{os.getpid()}"
    if not on_sqlite:
        with connection._nodb_cursor() as cursor:
            cursor.execute(f"CREATE DATABASE {name}")
    connection.close()
    ContentType.objects.clear_cache()
    try:
        with patch.dict(connection.settings_dict, NAME=name):
            yield
    finally:
        connection.close()
        ContentType.objects.clear_cache()
        if not on_sqlite:
            with connection._nodb_cursor() as cursor:
                cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def released_database(folder):
    """The release's database, not yet migrated."""
    dump = released_text(f"{connection.vendor}.sql")
    with empty_database(folder):
        if connection.vendor == "sqlite":
            with closing(sqlite3.connect(connection.settings_dict["NAME"])) as database:
                database.executescript(dump)
        else:
            with connection.cursor() as cursor:
                cursor.execute(dump)
            connection.close()  # The dump empties the session's search path.
        yield
