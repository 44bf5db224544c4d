"""Stack frames of Python, JavaScript, the JVM, Go and Ruby, and the files that they name."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

_PATH = r"(?P<path>(?:[A-Za-z]:|file:|webpack:)?[\w@.+~/\\!-]{1,300}"
_PYTHON = re.compile(
    r'File "(?P<path>[^"\n]{1,300})", line (?P<line>\d{1,8})(?:, in (?P<name>\S+))?'
)
_JVM = re.compile(
    r"\bat (?:[\w.@-]*/){0,2}(?P<owner>[\w$.]+)\.(?P<name>[\w$<>-]+)"
    r"\((?P<path>[\w$-]+\.(?:java|kt|scala|groovy|clj))(?::(?P<line>\d{1,8}))?\)"
)
_JAVASCRIPT = re.compile(
    r"\bat (?:(?:async |new )?(?P<name>[^\s(]+)(?: \[as \S+\])? \(|async )?"
    rf"{_PATH}):(?P<line>\d{{1,8}}):\d+"
)
_RUBY = re.compile(rf"(?<![^\s\"'\[(=]){_PATH}):(?P<line>\d{{1,8}}):in [`'](?P<name>[^'\n]+)'")
_GO = re.compile(rf"(?:^|\s){_PATH}\.go):(?P<line>\d{{1,8}})(?: \+0x\w+| \(0x\w+\)|$)")
_GO_CALL = re.compile(r"\.(?P<name>\w+)(?:\.func[\d.]+)?(?:\[\.\.\.\])?(?:\([^()]*\))?$")
_FORMS = [_PYTHON, _JVM, _JAVASCRIPT, _RUBY, _GO]
_MENTION = re.compile(rf"(?<![\w@.+~/\\!-]){_PATH}\.[a-z]{{1,6}})\b(?::(?P<line>\d{{1,8}}))?")
_INSTALLED = re.compile(
    r".*/(?:(?:site|dist)-packages|node_modules|gems|pkg/mod|vendor"
    r"|lib/python[\d.]+|lib/ruby/[\d.]+|go[\d.-]*/src)/"
)


class Frame(NamedTuple):
    path: str
    line: int | None = None
    function: str = ""


def is_frame(line: str) -> bool:
    return any(form.search(line) for form in _FORMS)


def without_ruby_frame(line: str) -> str:
    """Strip the frame that Ruby prints before an error's message, on the same line."""
    found = _RUBY.search(line)
    return line[found.end() + 2 :] if found and line.startswith(": ", found.end()) else line


def find_frames(text: str) -> list[Frame]:
    """The frames in `text`, innermost first. Of chained exceptions, the root cause comes first."""
    chains: list[list[Frame]] = [[]]
    previous, root_last = "", "Caused by" in text
    for line in text.splitlines():
        if "Caused by" in line or "Traceback (most recent" in line:
            chains.insert(0 if "Caused by" in line else len(chains), [])
        chain = chains[0] if root_last else chains[-1]
        for form in _FORMS:
            frames = [_frame(found, previous) for found in form.finditer(line)]
            if form is _PYTHON:
                chain[:0] = reversed(frames)
            else:
                chain += frames
            if frames:
                break
        previous = line
    return [frame for chain in chains for frame in chain]


def find_mentions(text: str) -> list[Frame]:
    """File names mentioned in `text`, such as a logger's `caller=store/cart.go:41`."""
    return [_frame(found, "") for found in _MENTION.finditer(text)]


def _frame(found: re.Match[str], previous: str) -> Frame:
    parts = found.groupdict("")
    path, name = parts["path"].replace("\\", "/"), parts.get("name", "")
    if found.re is _JVM:
        path = "/".join([*parts["owner"].split(".")[:-1], path])
    elif found.re is _GO and (call := _GO_CALL.search(previous)):
        name = call["name"]
    return Frame(path, int(parts["line"] or 0) or None, re.split(r"[.# ]", name)[-1])


class PathIndex:
    """Maps a path on a server to the tracked file that it is a copy of."""

    def __init__(self, tracked: Iterable[str]) -> None:
        self._by_stem: dict[str, list[PurePosixPath]] = defaultdict(list)
        for name in tracked:
            path = PurePosixPath(name)
            self._by_stem[path.stem].append(path)

    def resolve(self, name: str, packages: frozenset[str] = frozenset()) -> str | None:
        """The tracked file with the longest path suffix in common with `name`.

        An installed file must also match by package, or a dependency's `utils.py` would pass
        for ours. `packages` holds the names under which the repository is installed.
        """
        installed = _INSTALLED.match(name)
        inner = name[installed.end() :] if installed else name
        seen = PurePosixPath(re.sub(r"(?:@v[^/]+|-\d+\.\d[^/]*|/v\d+(?:@[^/]+)?)(?=/)", "", inner))
        ours = not installed or not packages.isdisjoint(seen.parts[:-1][:3])
        compiled = seen.suffix in (".js", ".mjs", ".cjs")
        matches = []
        for path in self._by_stem.get(seen.stem, ()):
            if path.suffix != seen.suffix and not (compiled and path.suffix in (".ts", ".tsx")):
                continue
            shared = _shared_folders(path, seen)
            whole = shared == len(path.parts) - 1
            if ours:
                fits = whole or shared > 0 or len(seen.parts) == 1 or path.suffix != seen.suffix
            else:
                fits = shared == len(seen.parts) - 1 > 0
            if fits:
                matches.append((-shared, not whole, len(path.parts), str(path)))
        return min(matches)[-1] if matches else None


def _shared_folders(one: PurePosixPath, other: PurePosixPath) -> int:
    pairs = list(zip(reversed(one.parts[:-1]), reversed(other.parts[:-1]), strict=False))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))
