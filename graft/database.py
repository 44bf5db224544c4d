"""Keep Graft out of other projects' databases, and say which database is in use."""

from pathlib import Path
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.backends.base.base import BaseDatabaseWrapper

from pilots.lib.errors import UsageError

FIRST_MIGRATION = ("pilots", "0001_initial")
"""Applied before any other, so that a half-migrated database is already known as Graft's."""
MARKER_TABLE = "pilots_purgereceipt"

_TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
    # In every schema, apart from the tables of the system and of extensions.
    "postgresql": """
        SELECT relname FROM pg_class
        WHERE relkind IN ('r', 'p') AND relpersistence <> 't'
            AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)
            AND oid NOT IN (
                SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'
            )
    """,
}


def check_connection(*, connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    """Refuse a database that holds tables and none of Graft's.

    It runs for each new connection, so it covers Django's own commands too, such as `flush`.
    """
    if connection.alias != DEFAULT_DB_ALIAS:
        return
    with connection.wrap_database_errors:
        run = connection.connection.execute
        tables = {name for (name,) in run(_TABLES[connection.vendor]).fetchall()}
        # Django creates its own table just before the first migration.
        if MARKER_TABLE not in tables and tables - {"django_migrations"}:
            connection.close()
            raise UsageError(
                f"{describe_database()} holds tables and none of Graft's, so it was left alone: "
                "set GRAFT_DATA_DIR to a folder, or DATABASE_URL to an empty database"
            )
        if connection.vendor == "sqlite":
            run("PRAGMA journal_mode=WAL").close()  # Only now, because it changes the file.


def describe_database() -> str:
    """The database's name and place, without its password."""
    config = connection.settings_dict
    if connection.vendor == "sqlite":
        return f"the SQLite database {Path(config['NAME']).absolute()}"
    server = ":".join(str(part) for part in (config["HOST"] or "localhost", config["PORT"]) if part)
    return f"the PostgreSQL database {config['NAME']} on {server}"
