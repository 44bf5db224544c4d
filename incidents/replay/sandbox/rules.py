"""Decide what a sandboxed command may read and write.

It may read all but the hidden paths, and write only to its own folders. Landlock has no rule
that denies, so a folder that holds a hidden path is allowed entry by entry. The command cannot
list such a folder, or add to it.
"""

import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from incidents.replay.sandbox import landlock
from incidents.replay.workspace import Workspace
from pilots.lib.errors import UsageError

# /proc shows every process's command line, and /dev holds the raw disks, so both are closed
# except for these entries.
_CLOSED = [Path("/proc"), Path("/dev")]
_PROC_FILES = ["cpuinfo", "filesystems", "loadavg", "meminfo", "stat", "sys", "uptime", "version"]
_DEVICES = ["full", "null", "ptmx", "pts", "random", "tty", "urandom", "zero"]


class Sandbox:
    def __init__(self, hidden: Iterable[Path], writable: Iterable[Path]) -> None:
        if landlock.abi_version() < landlock.MIN_ABI:
            raise UsageError(
                "--command needs a sandbox, and this system has none (Landlock, in Linux 6.2 or "
                "newer). --no-sandbox runs it anyway, where it can read the answers"
            )
        self._hidden = [path for path in _resolved(hidden) if path.exists()]
        self._writable = _resolved(writable)
        for path in self._writable:
            if not path.exists():
                raise UsageError(f"the command cannot write to {path}: it does not exist")
            if any(map(path.is_relative_to, self._hidden)):
                raise UsageError(f"the command cannot write to {path}: the sandbox hides it")
        # Graft imports and runs these while the replay goes on, outside the sandbox.
        own_code = [sys.prefix, *sys.path, *os.get_exec_path()]
        self._read_only = _resolved([Path(__file__).parents[3], *map(Path, own_code)])

    def python_path(self, scripts: Iterable[Path], workspace: Workspace) -> Path | None:
        """Make a folder of links to the modules beside any script whose folder cannot be listed.

        Python lists a script's folder to import from it, which fails if the pack is there too.
        """
        hidden = self._hidden_from(workspace)
        folders = {script.parent for script in scripts} & {p for h in hidden for p in h.parents}
        modules = {
            entry.name: entry
            for folder in folders
            for entry in subtrees_without(folder, hidden)
            if entry.parent == folder and entry.stem.isidentifier()
        }
        if not modules:
            return None
        links = Path(tempfile.mkdtemp(prefix="modules-", dir=workspace.folder))
        for name, entry in modules.items():
            (links / name).symlink_to(entry)
        return links

    def _hidden_from(self, workspace: Workspace) -> list[Path]:
        # Hide other replays' clones too: one at a later revision would hold this incident's fix.
        return [*self._hidden, *workspace.all_on_machine()]

    @contextmanager
    def confine(self, workspace: Workspace, program: Path | None) -> Iterator[Callable[[], None]]:
        """Yield the `preexec_fn` for one command. `program` is allowed even in a hidden folder."""
        hidden = self._hidden_from(workspace)
        readable = [
            *subtrees_without(Path("/"), [*hidden, *_CLOSED]),
            *(Path("/proc", name) for name in _PROC_FILES),
            workspace.folder,
            *([program] if program else []),
        ]
        writable = [workspace.clone, workspace.scratch, *(Path("/dev", name) for name in _DEVICES)]
        for path in self._writable:
            writable += subtrees_without(path, [*hidden, *self._read_only, Path("/proc")])

        with landlock.new_ruleset() as ruleset:
            for path in readable:
                ruleset.allow(path, landlock.READ)
            for path in writable:
                ruleset.allow(path, landlock.READ_WRITE)

            def enter() -> None:
                ruleset.allow(Path("/proc", str(os.getpid())), landlock.READ)
                ruleset.enforce()

            yield enter


def subtrees_without(top: Path, excluded: Sequence[Path]) -> Iterator[Path]:
    """Yield the largest files and folders that together cover `top`, except for `excluded`."""
    barred = set(excluded)
    holders = {parent for path in barred for parent in path.parents}
    holders_in = defaultdict(set)
    for holder in holders:
        if holder != holder.parent:
            holders_in[holder.parent].add(holder)
    pending = [top] if barred.isdisjoint(top.parents) else []
    while pending:
        path = pending.pop()
        if path in barred:
            continue
        if path not in holders:
            yield path
            continue
        # Add the known subfolders by name: a folder such as /home may allow entry but no listing.
        entries = holders_in[path]
        with suppress(OSError):
            entries.update(path.iterdir())
        pending += entries


def _resolved(paths: Iterable[Path]) -> list[Path]:
    return [Path(os.path.realpath(path)) for path in paths]
