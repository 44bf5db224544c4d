"""The `command` investigator: any agent's command line, run in the clone."""

import os
import re
import select
import shlex
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from pathlib import Path

from incidents.replay.deadline import Deadline, OutOfTime
from incidents.replay.investigators.base import TASK, Ask, NoReport, Trace, parse_report
from incidents.replay.report import InvestigationReport
from incidents.replay.repository import is_inside
from incidents.replay.workspace import REPORT_FILE, Workspace
from pilots.lib.errors import UsageError
from pilots.lib.files import read_text

MAX_REPORT_BYTES = 1024 * 1024
_PIPE_BYTES = 1024 * 1024
"""A pipe's largest capacity, so that one read drains it."""
_CANNOT_RUN = (126, 127)
"""The shell's exit codes for a program that it could not start."""


class CommandInvestigator:
    name = "command"
    external = True

    def __init__(
        self, command: str, *, passed: Sequence[str], is_local: bool, hidden: Sequence[Path]
    ) -> None:
        """`passed` names the variables to pass on. None may name one of the `hidden` folders."""
        self.command = _located(command.strip())
        self.leaves_machine = None if is_local else "no --command-is-local"
        path = [
            entry
            for entry in os.get_exec_path()
            if Path(entry).is_absolute() and not any(is_inside(Path(entry), f) for f in hidden)
        ]
        self.variables = {"PATH": os.pathsep.join(path), "LANG": os.environ.get("LANG", "C.UTF-8")}
        for name in passed:
            if name not in os.environ:
                raise UsageError(f"--command-env {name.partition('=')[0]}: no such variable is set")
            if any(re.search(rf"{re.escape(str(f))}(?![\w.-])", os.environ[name]) for f in hidden):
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
        prompt_path = workspace.scratch / "prompt.txt"
        prompt_path.write_text(prompt, encoding="utf-8", errors="replace")
        environment = {
            "HOME": str(workspace.scratch),
            "TMPDIR": str(workspace.scratch),
            **self.variables,
            "GRAFT_BUNDLE_PATH": str(workspace.bundle),
            "GRAFT_REPORT_PATH": str(report),
            "GRAFT_PROMPT_PATH": str(prompt_path),
        } | ({"GRAFT_RETRY_REASON": retry_reason.replace("\0", "")} if retry_reason else {})

        code, last_line = self._run(workspace, prompt_path, environment, deadline, trace)
        if report.is_file():
            try:
                text = read_text(report, max_bytes=MAX_REPORT_BYTES, name="the report")
            except UsageError as error:
                raise NoReport(str(error)) from None
            if text.strip() or code not in _CANNOT_RUN:
                return parse_report(text)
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
            prompt.open("rb") as stdin,
            subprocess.Popen(
                self.command,
                shell=True,
                cwd=workspace.clone,
                env=environment,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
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


def _output_lines(process: subprocess.Popen[bytes], deadline: Deadline) -> Iterator[str]:
    """Yield output until the process exits. A leftover child may keep the pipe open for ever."""
    assert process.stdout
    pending = b""
    while True:
        if not deadline.remaining:
            raise OutOfTime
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


def _located(command: str) -> str:
    """Make a leading `./agent` absolute, since the command runs in another folder."""
    if not command:
        raise UsageError("--investigator command needs --command")
    program = command.split()[0]
    if "/" not in program or not re.fullmatch(r"[\w./+-]+", program):
        return command
    if not shutil.which(program):
        raise UsageError(f"--command: {program} is not a program that can be run")
    return shlex.quote(str(Path(program).absolute())) + command.removeprefix(program)
