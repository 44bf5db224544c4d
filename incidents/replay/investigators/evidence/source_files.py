"""Read the revision's source files, diffs and commits through git."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath

from incidents.replay.git import git, git_bytes
from incidents.replay.investigators.evidence.frames import Frame, PathIndex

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
_CODE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|java|kts?|scala|groovy|clj|go|rb|erb|rake|php|rs|cs|c|cc|cpp|h|exs?"
    r"|sh|sql|vue|html|j2|jinja2?|tmpl)$"
)
_SETTINGS = re.compile(
    r"(?i)\.(?:ya?ml|toml|ini|cfg|conf|properties|env|tf|tfvars)$|(?:^|/)(?:\.env|dockerfile)"
    r"|(?:conf|settings|flags)[^.]*\.(?:json|xml)$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package(?:-lock)?\.json|pyproject\.toml|setup\.(?:py|cfg)|pom\.xml|go\.(?:mod|sum)"
    r"|tox\.ini|mkdocs\.yml|requirements\.txt|_*version_*\.\w+|[^/]*\.(?:lock|gemspec|gradle))$"
)
_DEFINITION = re.compile(
    r"\s*(?:(?:export|default|async|private|public|protected|static|override|suspend) )*"
    r"(?:(?:def|fun|func|function\*?|class|module) +(?:\([^)]*\) *|self\.)?(\w+)"
    r"|(?:(?:const|let|var) )?[\w.]*?(\w+) *[=:] *(?:async )?(?:function\b|\([^()]*\) *=>)"
    r"|(?!(?:if|for|while|switch|catch|else|return|new|try|throw)\b|synchronized *\()"
    r"(?:[\w<>\[\],.?@]+ +){0,5}(\w+) *\([^;()]*\)[\w ,.:<>\[\]]*\{$)"
)
_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*|$)")
_IMPORT = re.compile(r"\s*(?:import |from \S+ import |package |require[ _])")
_ANNOTATION = re.compile(r"@\w+ (?=\w)|\bfinal ")
_TYPE = r"(?:[\w.\"]+(?:\[[^=:]*\])?)(?: \| [\w.\"]+)*"
_HINT = re.compile(rf" -> {_TYPE}|(?<=\w): {_TYPE}(?=,|\)| =|$)|  # .*|.*TYPE_CHECKING:")
_GENERATED = re.compile(r"DO NOT EDIT|@generated|(?i:auto-?generated)")
_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")


def is_code(path: str) -> bool:
    return bool(_CODE.search(path)) and not _MANIFEST.search(path)


def is_settings(path: str) -> bool:
    return bool(_SETTINGS.search(path)) and not _MANIFEST.search(path)


@dataclass
class SourceFile:
    path: str
    lines: list[str]

    @cached_property
    def _definitions(self) -> list[tuple[int, str]]:
        found = ((n, _DEFINITION.match(line[:200])) for n, line in enumerate(self.lines, 1))
        return [(1, ""), *((n, match[match.lastindex or 0]) for n, match in found if match)]

    @cached_property
    def prose(self) -> set[int]:
        """The line numbers of blanks, comments and docstrings."""
        numbers, inside, python = set(), False, self.path.endswith(".py")
        for number, line in enumerate(self.lines, 1):
            opens = line.lstrip().startswith(('"""', 'r"""') if python else "/*")
            if inside or opens or _COMMENT.match(line):
                numbers.add(number)
            if python:
                inside ^= line.count('"""') % 2 == 1
            else:
                inside = (inside or opens) and "*/" not in line
        return numbers

    @property
    def is_generated(self) -> bool:
        return bool(_GENERATED.search("\n".join(line[:200] for line in self.lines[:15])))

    def function_at(self, line: int) -> tuple[str, range]:
        """The last definition that starts at or before `line`, and its lines."""
        index = max(bisect_right(self._definitions, line, key=lambda found: found[0]) - 1, 0)
        start, name = self._definitions[index]
        following = self._definitions[index + 1 : index + 2]
        return name, range(start, following[0][0] if following else len(self.lines) + 1)

    def code(self, numbers: range) -> str:
        kept = (n for n in numbers if 0 < n <= len(self.lines) and n not in self.prose)
        return "\n".join(self.lines[n - 1][:300] for n in kept)


@dataclass
class Hunk:
    line: int
    added: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)

    def effect(self, source: SourceFile) -> "Hunk | None":
        """The hunk without comments and imports. None if only they, or the layout, changed."""
        added = {
            number: line
            for number, line in enumerate(self.added, self.line)
            if number not in source.prose and not _IMPORT.match(line)
        }
        in_prose = {self.line, self.line + 1} <= source.prose or (self.added and not added)
        removed = [
            line
            for line in self.removed
            if not (_COMMENT.match(line) or _IMPORT.match(line))
            and (not in_prose or re.search(r"[=(]", line))
        ]
        if _normalise(source, added.values()) == _normalise(source, removed):
            return None
        return Hunk(min(added, default=max(self.line, 1)), list(added.values()), removed)


def _normalise(source: SourceFile, lines: Iterable[str]) -> str:
    """The code without its layout, annotations and type hints."""
    if source.path.endswith(".py"):
        lines = (_HINT.sub("", line) for line in lines)
    return re.sub(r"[\s'\",;]", "", _ANNOTATION.sub("", "".join(lines)))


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

    @cached_property
    def _packages(self) -> frozenset[str]:
        """The package names under which the repository is installed."""
        names = {PurePosixPath(path).stem for path in self._blobs if path.endswith(".gemspec")}
        for source in self.read(["package.json", "go.mod"]):
            text = "\n".join(source.lines)
            if found := re.search(r'"name": *"([^"]+)"|\bmodule (\S+?)(?:/v\d+)?\s', text):
                names.add((found[1] or found[2]).rsplit("/")[-1])
        return frozenset(names)

    def resolve(self, frames: list[Frame]) -> list[Frame]:
        """Those of `frames` that are in the repository, under their tracked paths."""
        found = ((self._index.resolve(frame.path, self._packages), frame) for frame in frames)
        return [frame._replace(path=path) for path, frame in found if path]

    def read(self, paths: list[str]) -> list[SourceFile]:
        """Those of `paths` that are shipped and not too large, in order."""
        wanted, budget = [], MAX_READ_BYTES
        for path in dict.fromkeys(paths):
            if path in self._blobs and path not in self._sources:
                size = self._blobs[path][1]
                if size <= min(MAX_FILE_BYTES, budget):
                    wanted.append(path)
                    budget -= size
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
