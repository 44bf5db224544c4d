"""The `command` investigator: any agent's command line, run in the clone."""

import errno
import os
import re
import select
import shlex
import shutil
import signal
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path

from incidents.replay.deadline import Deadline, TimeLimitReached
from incidents.replay.investigators.base import TASK, Ask, NoReport, Trace, parse_report
from incidents.replay.report import InvestigationReport
from incidents.replay.repository import is_inside
from incidents.replay.sandbox.rules import Sandbox
from incidents.replay.workspace import REPORT_FILE, Workspace
from pilots.lib.errors import UsageError
from pilots.lib.files import decode

MAX_REPORT_BYTES = 1024 * 1024
_PIPE_BYTES = 1024 * 1024
"""A pipe's largest capacity, so that one read drains it."""
_CANNOT_RUN = (126, 127)
"""The shell's exit codes for a program that it could not start."""


class CommandInvestigator:
    name = "command"
    external = True

    def __init__(
        self,
        command: str,
        *,
        passed: Sequence[str],
        is_local: bool,
        unnamed: Sequence[Path],
        sandbox: Sandbox | None,
    ) -> None:
        """`passed` names the variables to pass on. No value may reveal a folder in `unnamed`."""
        self.command, self.program = _located(command.strip())
        self.scripts = _scripts_in(self.command)
        self.sandbox = sandbox
        self.leaves_machine = None if is_local else "no --command-is-local"
        path = [
            entry
            for entry in os.get_exec_path()
            if Path(entry).is_absolute() and not any(is_inside(Path(entry), f) for f in unnamed)
        ]
        self.variables = {"PATH": os.pathsep.join(path), "LANG": os.environ.get("LANG", "C.UTF-8")}
        for name in passed:
            if name not in os.environ:
                raise UsageError(f"--command-env {name.partition('=')[0]}: no such variable is set")
            if any(re.search(rf"{re.escape(str(f))}(?![\w.-])", os.environ[name]) for f in unnamed):
                raise UsageError(f"--command-env {name} would show where the pack or repository is")
            self.variables[name] = os.environ[name]

    def open(
        self, workspace: Workspace, deadline: Deadline, trace: Trace
    ) -> AbstractContextManager[Ask]:
        return nullcontext(partial(self._ask, workspace, deadline, trace))

    def _ask(
        self, workspace: Workspace, deadline: Deadline, trace: Trace, retry_reason: str | None
    ) -> InvestigationReport:
        report = workspace.clone / REPORT_FILE
        prompt = f"{TASK}\nWrite the report to {report}, as one JSON object.\n"
        if retry_reason:
            prompt += f"\nThis is the second and last request. After the first, {retry_reason}\n"
        # A new file for each request: the command may have left a link at any name that it knows.
        descriptor, name = tempfile.mkstemp(".txt", "prompt-", workspace.folder)
        prompt_path = Path(name)
        with os.fdopen(descriptor, "w", encoding="utf-8", errors="replace") as file:
            file.write(prompt)
        environment = {
            "HOME": str(workspace.scratch),
            "TMPDIR": str(workspace.scratch),
            **self.variables,
            "GRAFT_BUNDLE_PATH": str(workspace.bundle),
            "GRAFT_REPORT_PATH": str(report),
            "GRAFT_PROMPT_PATH": str(prompt_path),
        } | ({"GRAFT_RETRY_REASON": retry_reason.replace("\0", "")} if retry_reason else {})
        if self.sandbox and (modules := self.sandbox.python_path(self.scripts, workspace)):
            passed = environment.get("PYTHONPATH")
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(modules), passed]))

        code, last_line = self._run(workspace, prompt_path, environment, deadline, trace)
        text = _read_report(report)
        if text is not None and (text.strip() or code not in _CANNOT_RUN):
            return parse_report(text)
        if self.sandbox and "permission denied" in last_line.lower():
            last_line += " (it runs in a sandbox)"
        if code in _CANNOT_RUN:
            raise UsageError(f"the command could not start: {last_line}")
        ending = f"was ended by signal {-code}" if code < 0 else f"exited with {code}"
        raise NoReport(
            f"the command {ending} and wrote no report" + (last_line and f": {last_line}")
        )

    def _run(
        self,
        workspace: Workspace,
        prompt: Path,
        environment: dict[str, str],
        deadline: Deadline,
        trace: Trace,
    ) -> tuple[int, str]:
        """Run the command, then kill its process group. Returns its exit code and last line."""
        with (
            self.sandbox.confine(workspace, self.program)
            if self.sandbox
            else nullcontext() as enter,
            prompt.open("rb") as stdin,
            subprocess.Popen(
                _in_shells_place(self.command),
                shell=True,
                cwd=workspace.clone,
                env=environment,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=enter,
            ) as process,
        ):
            last_line = ""
            try:
                for line in _output_lines(process, deadline):
                    last_line = line[:300]
                    trace(line)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        return process.returncode, last_line


def _read_report(path: Path) -> str | None:
    """Read the report, if there is one. Refuses a link, which could lead to the answer."""
    try:
        # O_NONBLOCK, or a named pipe in the report's place would block for ever.
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    except FileNotFoundError:
        return None
    except OSError as error:
        fault = "it is a link" if error.errno == errno.ELOOP else error.strerror
        raise NoReport(f"cannot read the report: {fault}") from None
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise NoReport("cannot read the report: it is not a plain file")
        content = os.read(descriptor, MAX_REPORT_BYTES + 1)
    finally:
        os.close(descriptor)
    if len(content) > MAX_REPORT_BYTES:
        raise NoReport(f"the report is over the limit of {MAX_REPORT_BYTES // 1024:,} KiB")
    try:
        return decode(content, "the report")
    except UsageError as error:
        raise NoReport(str(error)) from None


def _output_lines(process: subprocess.Popen[bytes], deadline: Deadline) -> Iterator[str]:
    """Yield output until the process exits. A leftover child may keep the pipe open for ever."""
    assert process.stdout
    pending = b""
    while True:
        if not deadline.remaining:
            raise TimeLimitReached
        exited = process.poll() is not None
        ready, _, _ = select.select([process.stdout], [], [], 0 if exited else 0.05)
        chunk = os.read(process.stdout.fileno(), _PIPE_BYTES) if ready else b""
        *lines, pending = (pending[:1000] + chunk + (b"\n" if exited else b"")).split(b"\n")
        yield from (line.decode(errors="replace").strip() for line in lines if line.strip())
        if exited:
            return
        if ready and not chunk:
            with suppress(subprocess.TimeoutExpired):
                process.wait(deadline.remaining)


def _in_shells_place(command: str) -> str:
    """Prefix a simple command with `exec`: only the sandbox's first process can read /proc/self."""
    is_lone_program = shutil.which(command.split()[0]) and not re.search(r"[;&|\n]", command)
    return f"exec {command}" if is_lone_program else command


def _scripts_in(command: str) -> list[Path]:
    """The full paths in the command that may be scripts: its first two words, and `.py` files."""
    try:
        words = shlex.split(command)
    except ValueError:  # a here-document may hold a lone quote
        return []
    scripts = [*words[:2], *(word for word in words if word.endswith(".py"))]
    return [Path(os.path.realpath(script)) for script in scripts if script.startswith("/")]


def _located(command: str) -> tuple[str, Path | None]:
    """Make a leading `./agent` absolute, as the command runs elsewhere. Also returns its file."""
    if not command:
        raise UsageError("--investigator command needs --command")
    program = command.split()[0]
    if "/" not in program or not re.fullmatch(r"[\w./+-]+", program):
        return command, None
    if not shutil.which(program):
        raise UsageError(f"--command: {program} is not a program that can be run")
    path = Path(program).absolute()
    return shlex.quote(str(path)) + command.removeprefix(program), path.resolve()
