"""Read the stack frames of a traceback, and map their paths to tracked files."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from incidents.replay.investigators.evidence import frame_formats as formats
from incidents.replay.investigators.evidence.frame_formats import PATH, match_frame

_CAUSE = re.compile(r"\b[Cc]aused by\b|\[cause\]: |\[previous exception\]")
"""Introduces the exception that caused the one above it."""
_EFFECT = re.compile(r"Traceback \(most recent|Wrapped by: |^Next [\w\\]+: ")
"""Introduces an exception that the one above it caused."""
_MEMBER = re.compile(r"\+-+ 1 -+$")
"""Introduces the first member of a Python exception group."""
_GOROUTINE = re.compile(r"\bgoroutine \d+ .*\[")
# Go and Rust print a function's name on the line above its file.
_GO_CALL = re.compile(r"\.(\w+)(?:\.func[\d.]+)?(?:\[\.\.\.\])?(?:\([^()]*\))?$")
_RUST_CALL = re.compile(r"::(\w+?)(?:::\{\{closure\}\})*(?:::h[0-9a-f]{16})?$")
_GENERATED_NAME = re.compile(r"(?:lambda\$|\$anonfun\$|<)(\w+)[$>].")
"""The name that a compiler gives a lambda or a coroutine. It holds the enclosing function's."""
_MENTION = re.compile(rf"{PATH}\.[a-z]{{1,6}})\b(?::(?P<line>\d{{1,8}}))?")
_ERROR_LINE = re.compile(r"[\s|E>-]*(?:\[cause\]: )?(?=[\w.]*(?:Error|Exception)\w*: )")
_SCAFFOLDING = re.compile(r"\s|$|Traceback|goroutine|\S+\(.*\)$|[│╭╰]|#\d|-+>? |(?i:stack ?\w*:)")
_INSTALLED = re.compile(
    r"(?:.*/)?(?:(?:site|dist)-packages|node_modules|gems|pkg/mod|vendor|registry/src/[^/]+"
    r"|lib/python[\d.]+|lib/ruby/[\d.]+|rustc/\w+|go/src(?=/[\w-]+\.\w+/))/"
    # Go's standard library, wherever it was built from.
    r"|(?:.*/src/)?(?=(?:runtime|net/http|testing|reflect|sync|encoding|database/sql)/.*\.go$)"
)


_JAVASCRIPT = (".js", ".mjs", ".cjs")
_BUILD_FOLDERS = ("lib", "dist", "build", "out")


class Frame(NamedTuple):
    path: str
    line: int | None = None
    function: str = ""


def is_frame(line: str) -> bool:
    return match_frame(line) is not None


def find_frames(text: str) -> list[Frame]:
    """The frames in `text`, innermost first. Of chained exceptions, the root cause comes first."""
    chain: list[Frame] = []
    chains = [chain]
    previous, goroutines = "", 0
    # Python's faulthandler prints the usual frames in the opposite order.
    flipped = "most recent call first" in text
    for line in text.splitlines():
        goroutines += bool(_GOROUTINE.search(line))
        if goroutines > 1 and chain:
            break  # Only the first goroutine of a dump is the one that failed.
        form, found = match_frame(line) or (None, None)
        # In Ruby, a further error line is a cause, unless the trace is printed outermost first.
        ruby_error = form is formats.RUBY_ERROR
        ruby_last = ruby_error and bool(formats.RUBY_NUMBERED.pattern.search(previous))
        if _CAUSE.search(line) or _MEMBER.search(line) or (ruby_error and not ruby_last):
            chains.insert(0, chain := [])
        elif chain and _EFFECT.search(line):
            chains.append(chain := [])
        if form and found:
            frames = [_frame(each, previous) for each in form.pattern.finditer(line)]
            if (form.innermost_last and not flipped) or ruby_last:
                chain[:0] = reversed(frames)
            else:
                chain += frames
        previous = line
    return [frame for chain in chains for frame in _without_repeats(_below_panic(chain))]


def _below_panic(frames: list[Frame]) -> list[Frame]:
    """Drop the frames above Go's `panic`: they belong to the handler that recovered from it."""
    panics = [n for n, frame in enumerate(frames, 1) if frame.path.endswith("runtime/panic.go")]
    return frames[max(panics, default=0) :]


def _without_repeats(frames: list[Frame]) -> list[Frame]:
    """Drop the location in an error's heading if a later frame repeats it."""
    for n, frame in enumerate(frames[1:], 1):
        first = frames[0]
        if not first.function and frame.line == first.line and frame.path.endswith(first.path):
            return frames[n:]
    return frames


def without_frames(text: str) -> str:
    """The error's messages: `text` without its frames and the source lines that they show."""
    first, *rest = text.splitlines() or [""]
    if not find_frames(text):
        return "\n".join([first, *rest])
    messages = [first]
    for line in rest:
        form, found = match_frame(line) or (None, None)
        if form and found:
            if form.has_message:
                messages.append(line[: found.start()] + line[found.end() :])
        elif error := _ERROR_LINE.match(line):
            messages.append(line[error.end() :])
        elif not _SCAFFOLDING.match(line):
            messages.append(line)
    return "\n".join(messages)


def find_mentions(text: str) -> list[Frame]:
    """File names mentioned in `text`, such as a logger's `caller=store/cart.go:41`."""
    return [_frame(found, "") for found in _MENTION.finditer(text)]


def _frame(found: re.Match[str], previous: str) -> Frame:
    parts = found.groupdict("")
    path, name = parts["path"].replace("\\", "/"), parts.get("name", "")
    owner = parts.get("owner", "")
    if found.re is formats.JVM.pattern:
        path = "/".join([*owner.split(".")[:-1], path])
    elif found.re is formats.DOTNET.pattern:
        path = path or re.split(r"\.?[<+`]", owner)[0].replace(".", "/") + ".cs"
        name = f"{owner}.{name}"
    elif parts.get("gem"):
        path = f"gems/{parts['gem']}/{path}"
    elif call := (_RUST_CALL if path.endswith(".rs") else _GO_CALL).search(previous):
        name = name or (call[1] if path.endswith((".go", ".rs")) else "")
    if generated := _GENERATED_NAME.search(name):
        name = generated[1]
    return Frame(path, int(parts["line"] or 0) or None, re.split(r"[.#: ]", name)[-1])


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
        compiled = seen.suffix in _JAVASCRIPT
        matches = []
        for path in self._by_stem.get(seen.stem, ()):
            if path.suffix != seen.suffix and not (compiled and path.suffix in (".ts", ".tsx")):
                continue
            shared = _shared_folders(path, seen)
            whole = shared == len(path.parts) - 1
            if ours:
                fits = whole or shared > 0 or len(seen.parts) == 1 or is_compiled(name, str(path))
            elif len(seen.parts) == 1:  # a Python distribution of one module
                fits = "-packages/" in name and str(path.parent) in (".", "src")
            else:
                fits = shared == len(seen.parts) - 1
            if fits:
                matches.append((-shared, not whole, len(path.parts), str(path)))
        return min(matches)[-1] if matches else None


def is_compiled(seen: str, tracked: str) -> bool:
    """Whether the JavaScript file `seen` was built from `tracked`, by TypeScript or Babel."""
    built, source = PurePosixPath(seen), PurePosixPath(tracked)
    moved = source.parent.name == "src" and built.parent.name in _BUILD_FOLDERS
    return built.suffix in _JAVASCRIPT and (moved or source.suffix != built.suffix)


def _shared_folders(one: PurePosixPath, other: PurePosixPath) -> int:
    pairs = list(zip(_folders(one), _folders(other), strict=False))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _folders(path: PurePosixPath) -> list[str]:
    """The path's folders, innermost first. In C#, `Shop.Api` counts as two, as in a namespace."""
    folders = re.split(r"[/.]", str(path.parent)) if path.suffix == ".cs" else path.parts[:-1]
    return [folder for folder in reversed(folders) if folder]
