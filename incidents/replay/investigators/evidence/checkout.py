"""Read the revision's files, diffs and commits through git."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from incidents.replay.git import git, git_bytes
from incidents.replay.investigators.evidence.frames import Frame, PathIndex, is_compiled
from incidents.replay.investigators.evidence.source_files import COPIED, Hunk, SourceFile, is_code

MAX_FILE_BYTES = 500_000
MAX_READ_BYTES = 20_000_000
MAX_COMMITS = 1_000

_NOT_SHIPPED = re.compile(
    r"(?i)(?:^|/)(?:tests?|specs?|__tests__|testdata|fixtures|docs?|examples?|\.[\w-]+)/"
    r"|(?:^|/)bench(?:marks?)?[/.]"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|changes|changelog|history|license|authors|readme|notice)$"
    r"|[._-](?:test|spec|test-d|min|d)\.\w+$|(?-i:Tests?\.\w+$)|(?:^|/)\.(?!env)[^/]*$"
    r"|\.(?:md|rst|adoc|rdoc|png|jpe?g|gif|svg|ico|map|pyi|jar|gz|pdf)$|(?<!requirements)\.txt$"
)
_PACKAGE_FILES = ("package.json", "composer.json", "go.mod", "Cargo.toml")
_PACKAGE_NAME = re.compile(r'(?:"name":|\nname =) *"([^"]+)"|\bmodule (\S+?)(?:/v\d+)?\s')
_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")


@dataclass
class LoggedCommit:
    sha: str
    message: str
    paths: list[str]


class Checkout:
    """The revision's shipped files. Reads go through git, so no symlink is followed."""

    def __init__(self, repository: Path) -> None:
        self.repository = repository
        self._blobs: dict[str, tuple[str, int]] = {}
        self._sources: dict[str, SourceFile] = {}
        for row in git(repository, "ls-tree", "-r", "-l", "-z", "HEAD").split("\0")[:-1]:
            about, path = row.split("\t", 1)
            _, kind, blob, size = about.split()
            citable = not re.search(r'[\\"\x00-\x1f\ufffd]', path)
            if kind == "blob" and citable and not _NOT_SHIPPED.search(path):
                self._blobs[path] = blob, int(size)
        self._index = PathIndex(self._blobs)
        self.skipped: set[str] = set()
        """The files that were asked for, but too large to read."""

    @cached_property
    def _packages(self) -> frozenset[str]:
        """The package names under which the repository is installed."""
        names = {PurePosixPath(path).stem for path in self._blobs if path.endswith(".gemspec")}
        ours = (path for path in self._blobs if not COPIED.search(path))
        for source in self.read([path for path in ours if path.endswith(_PACKAGE_FILES)]):
            if found := _PACKAGE_NAME.search("\n".join(source.lines)):
                names.add((found[1] or found[2]).rsplit("/")[-1])
        return frozenset(names)

    def resolve(self, frames: list[Frame]) -> list[Frame]:
        """Those of `frames` that are in the repository, under their tracked paths."""
        found = ((self._index.resolve(frame.path, self._packages), frame) for frame in frames)
        return [
            # Drop a compiled file's line number, which does not match its source's.
            Frame(path, None if is_compiled(frame.path, path) else frame.line, frame.function)
            for path, frame in found
            if path
        ]

    def read(self, paths: list[str]) -> list[SourceFile]:
        """Those of `paths` that are shipped and not too large, in order."""
        wanted, budget = [], MAX_READ_BYTES
        for path in dict.fromkeys(paths):
            if path in self._blobs and path not in self._sources:
                size = self._blobs[path][1]
                if size <= min(MAX_FILE_BYTES, budget):
                    wanted.append(path)
                    budget -= size
                else:
                    self.skipped.add(path)
        if wanted:
            blobs = "".join(f"{self._blobs[path][0]}\n" for path in wanted)
            output = git_bytes(self.repository, "cat-file", "--batch", stdin=blobs.encode())
            end = -1
            for path in wanted:
                start = output.index(b"\n", end + 1) + 1
                end = start + self._blobs[path][1]
                text = output[start:end].decode(errors="replace")
                self._sources[path] = SourceFile(path, [line.rstrip() for line in text.split("\n")])
        return [self._sources[path] for path in dict.fromkeys(paths) if path in self._sources]

    def changed(self, base: str, commit: str) -> list[str]:
        listing = git(self.repository, "diff", "--name-only", "--no-renames", "-z", base, commit)
        return [path for path in listing.split("\0") if path in self._blobs]

    def hunks(self, base: str, paths: list[str]) -> dict[str, list[Hunk]]:
        """What changed in `paths` from `base` to the revision, by the revision's line numbers."""
        if not paths:
            return {}
        options = ["-U0", "--no-renames", "--no-ext-diff", "--no-textconv"]
        patch = git(self.repository, "diff", *options, base, "HEAD", "--", *paths)
        files: dict[str, list[Hunk]] = {}
        hunks: list[Hunk] = []
        for line in patch.split("\n"):
            if line.startswith("diff --git "):
                hunks = []
            elif header := _HUNK.match(line):
                hunks.append(Hunk(int(header[1])))
            elif not hunks and line.startswith("+++ b/"):
                files[line[6:].rstrip("\t")] = hunks
            elif hunks and line[:1] in ("+", "-"):
                (hunks[-1].added if line[0] == "+" else hunks[-1].removed).append(line[1:300])
        return files

    def commits(self, base: str, commit: str) -> list[LoggedCommit]:
        options = [f"-{MAX_COMMITS}", "--no-merges", "--no-renames", "--name-only"]
        log = git(self.repository, "log", *options, "--format=%x00%h %B%x00", f"{base}..{commit}")
        parts = log.split("\0")[1:]
        return [
            LoggedCommit(
                head.partition(" ")[0],
                head.partition(" ")[2].strip()[:1000],
                [path for path in paths.splitlines() if path in self._blobs],
            )
            for head, paths in zip(parts[::2], parts[1::2], strict=False)
        ]

    def grep(self, phrases: list[str]) -> list[tuple[Frame, str]]:
        """The lines of code files that contain one of `phrases`."""
        if not phrases:
            return []
        options = ["-n", "-z", "-I", "-F", "-f", "-"]
        found = git(self.repository, "grep", *options, "HEAD", stdin="\n".join(phrases), ok=(0, 1))
        rows = (row.removeprefix("HEAD:").split("\0", 2) for row in found.split("\n"))
        return [
            (Frame(row[0], int(row[1])), row[2])
            for row in rows
            if len(row) == 3 and row[0] in self._blobs and is_code(row[0])
        ]
