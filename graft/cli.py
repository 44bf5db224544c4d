"""The `graft` script and `manage.py`: `graft gate report` runs `graft_gate_report`."""

import atexit
import gc
import os
import sys
from collections.abc import Collection, Sequence
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import django
from django.conf import settings
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import OperationalError

from graft.environment import Environment
from pilots.lib.command import PREFIX, spell_command
from pilots.lib.errors import ExitCode, GraftError
from pilots.lib.terminal import one_line

MAX_WORDS = 4


def main() -> None:
    # Collect garbage less often: start-up and imports make many objects and few cycles.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)  # Skip the collection at exit.
    # Records and reports are UTF-8, whatever the locale.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Override any value that another Django project left in the shell.
    os.environ["DJANGO_SETTINGS_MODULE"] = "graft.settings"
    program, *words = sys.argv
    Environment.standalone = is_standalone(words)
    try:
        _run(program, words)
    except GraftError as error:  # from the settings, or from one of Django's own commands
        _fail(str(error))
    except OperationalError as error:
        _fail(f"cannot use the database; check DATABASE_URL and GRAFT_DATA_DIR: {error}")


def is_standalone(words: Sequence[str]) -> bool:
    """Whether this command line needs no database, and so must leave no data folder behind.

    It is decided here because Django loads the settings before it loads any command.
    """
    if not words or words[0] in ("help", "version", "--version") or {"-h", "--help"} & {*words}:
        return True
    local = ["graft_policy_check", "graft_pilot_add", "graft_pilot_run"]
    by_token = ["graft_baseline", "graft_compare"]
    name, *arguments = join_command(words, local + by_token)
    if name in by_token:
        parts = [part.lower() for argument in arguments for part in argument.split("=", 1)]
        return ("--auth", "token") in pairwise(parts)
    return name in local and "--record" not in arguments


def _run(program: str, words: list[str]) -> None:
    import_module("graft.settings")
    django.setup()
    for warning in settings.GRAFT_SETTING_WARNINGS:
        sys.stderr.write(f"Warning: {one_line(warning)}\n")
    commands = get_commands()
    if words in ([], ["-h"], ["--help"]):
        sys.stdout.write(_overview())
        return
    if words[0] == "help" and words[1:2] != ["--commands"] and words[1:]:
        words = [*words[1:], "--help"]
    words = join_command(words, commands)
    if words[0] not in commands and words[-1] in ("-h", "--help"):
        sys.stdout.write(_overview())
        return
    if words[0] not in (*commands, "help", "version", "--version"):
        _fail(f"unknown command {' '.join(words[:2])!r}: `graft --help` lists them")
    execute_from_command_line([program, *words])


def join_command(words: Sequence[str], commands: Collection[str]) -> list[str]:
    """Replace the leading words that spell one of Graft's commands with its name."""
    for length in range(MAX_WORDS, 0, -1):
        name = PREFIX + "_".join(words[:length]).replace("-", "_")
        if name in commands:
            return [name, *words[length:]]
    return list(words)


def _overview() -> str:
    rows = [
        f"  {spell_command(name):26}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if name.startswith(PREFIX)
    ]
    closing = "Add --help to any of them. `graft help` lists Django's commands, such as migrate."
    return "\n".join(["Usage: graft COMMAND [options]", "", *rows, "", closing, ""])


def _fail(message: str) -> NoReturn:
    sys.stderr.write(f"Error: {one_line(message)}\n")
    sys.exit(ExitCode.USAGE)
