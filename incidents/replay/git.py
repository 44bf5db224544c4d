"""Run git without the user's configuration, hooks or filters."""

import os
import subprocess
import tempfile
from pathlib import Path

from pilots.lib.errors import GraftError, UsageError

# Passed in the environment, which overrides a repository's own configuration.
_SETTINGS = {
    "core.attributesFile": os.devnull,
    "core.excludesFile": os.devnull,
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "protocol.allow": "never",
}


class GitError(GraftError):
    """git exited with an error. The message is git's."""


def git_environment() -> dict[str, str]:
    """Build git's whole environment. An inherited `GIT_DIR` would select another repository."""
    environment = {
        "PATH": os.environ.get("PATH", os.defpath),
        "LC_ALL": "C",
        "TZ": "UTC",
        "GIT_ATTR_NOSYSTEM": "1",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_COUNT": str(len(_SETTINGS)),
        "GIT_DEFAULT_REF_FORMAT": "files",
        "GIT_LITERAL_PATHSPECS": "1",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_NO_REPLACE_OBJECTS": "1",
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
    }
    for n, (key, value) in enumerate(_SETTINGS.items()):
        environment |= {f"GIT_CONFIG_KEY_{n}": key, f"GIT_CONFIG_VALUE_{n}": value}
    return environment


def git_bytes(
    repository: Path,
    *arguments: str,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
    environment: dict[str, str] | None = None,
) -> bytes:
    """Run git in `repository` and return its output. Paths are literal, never globs.

    `ok` lists the exit codes that count as success: `grep` exits 1 when nothing matches.
    """
    try:
        done = subprocess.run(
            ["git", "-C", str(repository), *arguments],
            input=stdin,
            capture_output=True,
            env=environment or git_environment(),
            check=False,
        )
    except FileNotFoundError:
        raise UsageError("incident replay needs git, which is not on PATH") from None
    if done.returncode not in ok:
        raise GitError(_error_line(done.stderr) or f"git exited with {done.returncode}")
    return done.stdout


def git(repository: Path, *arguments: str, stdin: str = "", ok: tuple[int, ...] = (0,)) -> str:
    """`git_bytes` for text. The last newline is dropped."""
    output = git_bytes(repository, *arguments, stdin=stdin.encode(), ok=ok)
    return output.decode(errors="replace").removesuffix("\n")


def git_head(repository: Path, *arguments: str, max_bytes: int) -> bytes:
    """Return the first `max_bytes` of git's output, and stop git there."""
    with (
        tempfile.TemporaryFile() as stderr,
        subprocess.Popen(
            ["git", "-C", str(repository), *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=git_environment(),
        ) as process,
    ):
        assert process.stdout
        try:
            output: bytes = process.stdout.read(max_bytes)
        finally:
            process.kill()
        stderr.seek(0)
        if not output and (reason := _error_line(stderr.read())):
            raise GitError(reason)
    return output


def _error_line(stderr: bytes) -> str:
    """The line of git's output that says why it failed."""
    lines = stderr.decode(errors="replace").strip().splitlines() or [""]
    line = next((line for line in lines if line.startswith(("fatal: ", "error: "))), lines[0])
    return line.removeprefix("fatal: ").removeprefix("error: ")
