"""The model's read-only tools, confined to the clone: list, read, search, log, diff and blame."""

import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from incidents.replay.bundle import DAMAGED, open_evidence
from incidents.replay.git import git_head
from incidents.replay.pack import parse_revision
from incidents.replay.workspace import Workspace
from pilots.lib.errors import GraftError, UsageError
from pilots.lib.validation import explain

MAX_RESULT = 12_000
"""The most characters in a result, so that a few dozen results fit a model's context."""
MAX_LINE = 500
MAX_READ_BYTES = 256 * 1024

Argument = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$")]
Line = Annotated[int, Field(ge=1, le=10**9)]
LineCount = Annotated[int, Field(ge=1, le=400)]


class Tool(BaseModel):
    """A tool's fields are its arguments, and its docstring is what the model is told."""

    model_config = ConfigDict(extra="forbid")

    @abstractmethod
    def run(self, workspace: Workspace) -> Iterable[str]:
        """Return whole lines. A value cut in half would escape masking."""


class List(Tool):
    """List a folder."""

    path: Argument = "."

    def run(self, workspace: Workspace) -> Iterable[str]:
        entries = sorted((workspace.clone / _confined(self.path, workspace)).iterdir())
        return [e.name + ("/" if e.is_dir() else "") for e in entries if e.name != ".git"]


class Read(Tool):
    """Read numbered lines of a file, gzipped or not."""

    path: Argument
    start: Line = 1
    lines: LineCount = 200

    def run(self, workspace: Workspace) -> Iterable[str]:
        lines = _numbered_lines(workspace.clone / _confined(self.path, workspace))
        wanted = islice(lines, self.start - 1, self.start - 1 + self.lines)
        return (f"{number}: {line}" for number, line in wanted)


class Search(Tool):
    """Find lines that hold a text (no pattern; any letter case) in the evidence and the code."""

    text: Annotated[Argument, Field(min_length=1)]
    path: Argument = "."

    def run(self, workspace: Workspace) -> Iterable[str]:
        path = _confined(self.path, workspace)
        text = workspace.unmask(self.text)
        in_code = _git(workspace, "grep", "-nIiF", "-e", text, "--", path)
        return chain(self._in_evidence(workspace, workspace.clone / path), in_code)

    def _in_evidence(self, workspace: Workspace, under: Path) -> Iterator[str]:
        text = self.text.lower()
        for file in (workspace.bundle / f.name for f in workspace.given if not f.withheld):
            if file.is_relative_to(under):
                name = file.relative_to(workspace.clone)
                found = (f"{name}:{n}:{s}" for n, s in _numbered_lines(file) if text in s.lower())
                # Cap each file's matches, or one repetitive log would crowd out the others.
                yield from islice(found, 20)
                if next(found, None):
                    yield f"{name}: more lines match"


class Log(Tool):
    """List commits, newest first, with the files that each changed."""

    since: Argument | None = Field(default=None, description="Leave out this commit and earlier.")
    until: Argument = "HEAD"
    path: Argument = "."

    def run(self, workspace: Workspace) -> Iterable[str]:
        span = [f"^{_revision(self.since, workspace)}"] if self.since else []
        return _git(
            workspace,
            *("log", "-n100", "--format=%h %cs %s%d", "--name-only"),
            *(*span, _revision(self.until, workspace), "--", _confined(self.path, workspace)),
        )


class Diff(Tool):
    """Show what changed between two commits. For one commit, give its id and ^ as since."""

    since: Argument
    until: Argument = "HEAD"
    path: Argument = "."

    def run(self, workspace: Workspace) -> Iterable[str]:
        ends = _revision(self.since, workspace), _revision(self.until, workspace)
        diff = _git(workspace, "diff", *ends, "--", _confined(self.path, workspace))
        # Drop each hunk's heading: git truncates it, and a value cut in half would escape masking.
        return (line.partition(" @@")[0] if line.startswith("@@") else line for line in diff)


class Blame(Tool):
    """Show the commit that last changed each line."""

    path: Argument
    start: Line = 1
    lines: LineCount = 40

    def run(self, workspace: Workspace) -> Iterable[str]:
        span = f"-L{self.start},+{self.lines}"
        return _git(workspace, "blame", "-s", span, "HEAD", "--", _confined(self.path, workspace))


TOOLS: dict[str, type[Tool]] = {
    tool.__name__.lower(): tool for tool in (List, Read, Search, Log, Diff, Blame)
}


def call_tool(name: str, arguments: str, workspace: Workspace) -> str:
    """Run a tool, and return its masked result or an error message for the model."""
    try:
        if name not in TOOLS:
            raise UsageError(f"no such tool; there are {', '.join(TOOLS)}")
        return _truncated(TOOLS[name].model_validate_json(arguments).run(workspace), workspace)
    except ValidationError as error:
        fault = "; ".join(explain(each) for each in error.errors()[:5])
    except GraftError as error:
        fault = str(error)
    except OSError as error:
        fault = error.strerror or "cannot read it"
    return f"error: {workspace.mask(fault)}"


def _truncated(lines: Iterable[str], workspace: Workspace) -> str:
    """Mask the lines, then truncate them. The other order could leak half of a value."""
    kept, size = [], 0
    for line in lines:
        kept.append(line)
        if (size := size + min(len(line), MAX_LINE) + 1) > MAX_RESULT:
            kept.append("[cut here: ask for less]")
            break
    masked = workspace.mask("\n".join(kept)).encode(errors="replace").decode().split("\n")
    cut = (line if len(line) <= MAX_LINE else f"{line[:MAX_LINE]} [cut]" for line in masked)
    return "\n".join(cut) or "nothing found"


def _confined(text: str, workspace: Workspace) -> str:
    """Resolve a path relative to the clone. Refuses one outside it or inside `.git`."""
    # The evidence's names are masked on disk, and the repository's are not.
    spelling = text if os.path.lexists(workspace.clone / text) else workspace.unmask(text)
    path = Path(os.path.realpath(workspace.clone / spelling))
    if path.is_relative_to(workspace.clone):
        relative = path.relative_to(workspace.clone)
        if ".git" not in str(relative).lower().split("/"):
            return str(relative)
    raise UsageError("the path is outside the repository's files")


def _revision(text: str, workspace: Workspace) -> str:
    text = workspace.unmask(text).strip()
    name = text.replace("^", "~").partition("~")[0]
    if text.removeprefix(parse_revision(name)).strip("~^0123456789"):
        raise UsageError("a revision is a commit or a tag, and may end in ^ or ~N")
    return text


def _git(workspace: Workspace, *arguments: str) -> list[str]:
    output = git_head(workspace.clone, *arguments, max_bytes=MAX_READ_BYTES)
    lines = output.decode(errors="surrogateescape").split("\n")[:-1]
    return lines + (["[cut here: ask for less]"] if len(output) == MAX_READ_BYTES else [])


def _numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_evidence(path) as file:
        try:
            for number, line in enumerate(iter(lambda: file.readline(MAX_READ_BYTES), b""), 1):
                rest = line
                while rest and not rest.endswith(b"\n"):
                    rest = file.readline(MAX_READ_BYTES)
                if b"\0" in line:
                    yield number, "[not text]"
                    return
                yield number, line.decode(errors="surrogateescape").rstrip("\r\n")
        except DAMAGED:
            yield 0, "[the rest cannot be unpacked]"
