"""The base class of commands: exit codes, the schema check and safe output."""

import json
import os
import signal
import sys
from argparse import ArgumentTypeError
from collections.abc import Callable
from datetime import date, datetime
from typing import Any, NoReturn, TypeVar

from django.core.management.base import BaseCommand, CommandError, CommandParser, OutputWrapper
from django.core.serializers.json import DjangoJSONEncoder
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from pilots.lib.errors import ExitCode, GraftError, UsageError
from pilots.lib.ids import parse_id
from pilots.lib.terminal import one_line, terminal_safe
from pilots.lib.window import parse_day, parse_time

PREFIX = "graft_"
HYPHENATED = ("allow-list", "sweep-feedback", "sync-reviewers", "working-hours")

T = TypeVar("T")


class Error(CommandError):
    """A `CommandError` that prints as `Error: ...`, since Django shows the class's name."""

    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(one_line(message), returncode=exit_code)


class SafeOutput(OutputWrapper):
    def write(self, msg: str = "", style_func: Any = None, ending: str | None = None) -> None:  # type: ignore[override]
        super().write(terminal_safe(msg), style_func, ending)


class GraftCommand(BaseCommand):
    """A command that parses, calls one function and prints. It fails by raising `GraftError`."""

    # The system checks import every URL and the API, which is a third of a short command's time.
    requires_system_checks = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--verbosity",
        "--version",
    }
    needs_database = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(
            "graft", spell_command(subcommand), allow_abbrev=False, **kwargs
        )

        def fail_in_one_line(message: str) -> NoReturn:
            parser.exit(ExitCode.USAGE, f"Error: {one_line(message)}\n")

        if parser.called_from_command_line:
            parser.error = fail_in_one_line  # type: ignore[method-assign]
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.stdout = SafeOutput(options.pop("stdout", None) or sys.stdout)
        self.stderr = SafeOutput(options.pop("stderr", None) or sys.stderr)
        try:
            if self.needs_database:
                require_current_schema()
            try:
                return super().execute(*args, **options)
            finally:
                self.stdout.flush()
        except GraftError as error:
            raise Error(error.for_terminal(), error.exit_code) from error
        except DatabaseError as error:
            raise Error(f"the database failed: {error}", ExitCode.ABORTED) from error
        except KeyboardInterrupt:
            raise Error("interrupted", 128 + signal.SIGINT) from None
        except BrokenPipeError:
            # The reader has gone, as with `| head`. Stop Python's flush at exit from failing too.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(128 + signal.SIGPIPE)
        except OSError as error:
            raise Error(str(error), ExitCode.ABORTED) from error

    def write_json(self, value: object) -> None:
        self.stdout.write(json.dumps(value, indent=2, cls=DjangoJSONEncoder))


def spell_command(name: str) -> str:
    """Turn `graft_gate_report` into `gate report`."""
    words = name.removeprefix(PREFIX).replace("_", " ")
    for pair in HYPHENATED:
        words = words.replace(pair.replace("-", " "), pair)
    return words


def require_database() -> None:
    try:
        connection.ensure_connection()
    except DatabaseError as error:
        raise UsageError(
            f"cannot open the database; check DATABASE_URL and GRAFT_DATA_DIR: {error}"
        ) from error


def schema_is_current() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def require_current_schema() -> None:
    require_database()
    if not schema_is_current():
        raise UsageError("the database schema is behind: run `graft migrate` (manage.py migrate)")


def argument(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Turn a parser that raises `UsageError` into an argparse `type`."""

    def convert(text: str) -> T:
        try:
            return parse(text)
        except UsageError as error:
            raise ArgumentTypeError(str(error)) from error

    return convert


@argument
def name_argument(text: str) -> str:
    if not (name := text.strip()) or len(name) > 200 or not name.isprintable():
        raise UsageError("must be 1 to 200 printable characters")
    return name


id_argument: Callable[[str], int] = argument(parse_id)
day_argument: Callable[[str], date] = argument(parse_day)
time_argument: Callable[[str], datetime] = argument(parse_time)
