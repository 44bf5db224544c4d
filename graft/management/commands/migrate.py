from typing import Any

from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from graft.database import FIRST_MIGRATION, MARKER_TABLE, describe_database


class Command(migrate.Command):
    """Django's `migrate`, which here names its database and creates Graft's tables first."""

    def handle(self, *args: Any, **options: Any) -> None:
        is_new = MARKER_TABLE not in connection.introspection.table_names()
        if options["verbosity"]:
            self.stderr.write(f"Using {describe_database()}", style_func=str)
        if is_new and not any(options[flag] for flag in ("plan", "check_unapplied", "fake")):
            MigrationExecutor(connection).migrate([FIRST_MIGRATION])
        super().handle(*args, **options)
