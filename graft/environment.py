"""Read settings from the environment and `.env`, a file that may belong to another project."""

import io
import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import ClassVar, NoReturn, TypeVar, cast

from django.utils.functional import SimpleLazyObject
from dotenv.parser import parse_stream

from pilots.lib.errors import BadValue, UsageError
from pilots.lib.files import read_text

MAX_ENV_FILE_BYTES = 256 * 1024
SERVER_ONLY = ("GRAFT_PUBLIC_URL", "GRAFT_WEB_WORKERS", "GRAFT_JOB_WORKERS")
NOT_SETTINGS = re.compile(
    r"GRAFT_(AGENT|MODEL|SESSION|TASK"  # read by the commit hook
    r"|(BUNDLE|PROMPT|REPORT)_PATH|RETRY_REASON"  # given to an investigator's command
    r"|BENCH_SCALE|(PORT|SERVICE)(_\w+)?)"  # Kubernetes sets these for a service called graft
)

T = TypeVar("T")


class Environment:
    """The environment, over the values of `.env`. The file's values never reach a subprocess."""

    standalone: ClassVar[bool] = False
    """Set for a command that needs no database. A bad value then fails only if it is used."""

    def __init__(self) -> None:
        named = os.environ.get("GRAFT_ENV_FILE")
        path = Path(named or ".env")
        self.file = path.absolute()
        self.values: dict[str, str] = {}
        self.known = {"GRAFT_ENV_FILE", "DATABASE_URL", "SECRET_KEY"}
        self.bad_lines: dict[str, str] = {}
        self.file_error = ""
        if named or path.is_file():
            self._read_file(path)
        if os.environ.get("GRAFT_DATA_DIR", "").strip():
            # The user has chosen a folder, and the file's database may be another project's.
            self.values.pop("DATABASE_URL", None)
            self.bad_lines.pop("DATABASE_URL", None)
        self.values |= os.environ

    def text(self, name: str) -> str:
        return self.get(name, str)

    def get(self, name: str, parse: Callable[[str], T], default: str = "") -> T:
        """Parse a variable. A value may be a secret, so no error ever repeats it."""
        self.known.add(name)
        if self.standalone and name in SERVER_ONLY:
            return parse(default)
        if name not in os.environ and (fault := self.file_error or self.bad_lines.get(name)):
            return cast(T, self._invalid(fault))
        try:
            return parse(self.values.get(name, "").strip() or default)
        except BadValue as error:
            fault = str(error)
        except OSError as error:
            fault = f"cannot be used: {error.strerror}"
        except (ValueError, RuntimeError):
            fault = "is not valid"
        return cast(T, self._invalid(f"{name} {fault}"))

    def check_spelling(self) -> list[str]:
        """Warn of unknown `GRAFT_` variables, and refuse one that looks like a typo for a setting.

        Call it after the last `GRAFT_` setting is read.
        """
        by_suffix = {name.removeprefix("GRAFT_"): name for name in self.known}
        warnings = []
        for name in sorted({*self.values, *self.bad_lines} - self.known):
            if not name.upper().startswith("GRAFT_") or NOT_SETTINGS.fullmatch(name):
                continue
            message = f"{name[:80]} is not a setting"
            for suffix in get_close_matches(name.upper()[6:], by_suffix, n=1, cutoff=0.75):
                message += f": did you mean {by_suffix[suffix]}?"
                if not self.standalone and by_suffix[suffix] not in self.values:
                    raise UsageError(message)
            warnings.append(message)
        return warnings

    def _read_file(self, path: Path) -> None:
        try:
            text = read_text(path, max_bytes=MAX_ENV_FILE_BYTES)
        except UsageError as error:
            self.file_error = str(error)
            return
        for binding in parse_stream(io.StringIO(text)):
            source = binding.original.string
            if binding.key and binding.value is not None:
                self.values[binding.key.upper()] = binding.value
            elif word := re.match(r"(\s*)(?:(?:export|set)\s+)?[\"']?(\w+)", source):
                line = binding.original.line + word[1].count("\n")
                self.bad_lines[word[2].upper()] = f"{path}: line {line}: expected NAME=value"

    def _invalid(self, message: str) -> object:
        """Fail now or, in a standalone command, when the value is first used."""

        def fail() -> NoReturn:
            raise UsageError(message)

        return SimpleLazyObject(fail) if self.standalone else fail()
