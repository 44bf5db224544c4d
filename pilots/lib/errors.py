"""The failures that a user can act on, and the exit code of each."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple


class ExitCode(IntEnum):
    OK = 0
    CHECK_FAILED = 1
    USAGE = 2
    ABORTED = 3
    INSUFFICIENT_DATA = 4


class GraftError(Exception):
    """A failure whose message is one line that names the cause and is fit to show a user."""

    exit_code = ExitCode.USAGE
    command_hint = ""
    """A remedy that only a command prints, such as a flag to raise. Pages and jobs leave it out."""

    def for_terminal(self) -> str:
        return f"{self}: {self.command_hint}" if self.command_hint else str(self)


class UsageError(GraftError):
    """Bad input or configuration."""


class NotFound(UsageError):
    """The input names something that is not stored."""


class CheckFailed(GraftError):
    """A check ran, and failed."""

    exit_code = ExitCode.CHECK_FAILED


class Aborted(GraftError):
    """The work was refused, or stopped before its end."""

    exit_code = ExitCode.ABORTED


class InsufficientData(GraftError):
    """A check ran, and has too little data for a verdict."""

    exit_code = ExitCode.INSUFFICIENT_DATA


class Problem(NamedTuple):
    """One mistake in a file. Lines count from 1."""

    line: int
    message: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class InvalidFile(UsageError):
    """A file with mistakes. The message gives the first; `problems` holds them all."""

    def __init__(self, name: str, problems: Sequence[Problem]) -> None:
        more = f" (and {len(problems) - 1} more)" if len(problems) > 1 else ""
        super().__init__(f"{name}: {problems[0]}{more}")
        self.name = name
        self.problems = problems


class BadValue(Exception):
    """An invalid setting or option. The message follows its name: "must be a URL"."""
