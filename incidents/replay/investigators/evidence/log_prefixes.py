"""Strip the prefix that a log collector puts before each of a program's lines.

The prefix is inferred, so any collector works: whatever precedes a recognisable traceback line is a
prefix, and is then stripped from the neighbouring lines too.
"""

import re

from incidents.replay.investigators.evidence.frame_formats import PHP_ERROR, RUST_PANIC, match_frame
from incidents.replay.investigators.evidence.timestamps import find_stamp

MAX_PREFIX = 400

Prefix = re.Pattern[str]

_HEADING = re.compile(
    r"(?:  \+ Exception Group |╭─+ )?Traceback \(most|goroutine \d+ \[|\[signal SIG|panic: "
    r"|thread '[^']*' .{0,12}panicked|[Ss]tack (?:back)?trace:$|\[stacktrace\]|\*\* \(\w|==\d+=="
)
"""How the unindented lines of a traceback begin."""
_NAMED = re.compile(r"[\w.-]+ +\| ?|\[pod/\S+\] ?")
_AFTER_TIME = re.compile(
    r"\]?(?: std(?:out|err) [FP]| (?:\S+ )?[\w./-]+\[[\w.]+\]:| \S+ [\w.-]+:)? ?"
)
_BEFORE_TIME = re.compile(r"\W?|(?:[\w./:\[\]-]+[ \t]+){1,3}")


def find_prefix(line: str, current: Prefix | None) -> Prefix | None:
    """The prefix of `line`: a new one if the line reveals it, or else `current` if it matches."""
    kept = current.match(line) if current else None
    heading = _HEADING.search(line, 0, MAX_PREFIX)
    form, frame = match_frame(line[:2000]) or (None, None)
    # Skip PHP errors and Rust panics: the text before their match is the program's own.
    start = heading or (None if form is PHP_ERROR or form is RUST_PANIC else frame)
    if start is None or not re.search(r"\w", line[kept.end() if kept else 0 : start.start()]):
        return current if kept else None
    text = line[: start.start()].rstrip()
    if len(text) > MAX_PREFIX:
        return None
    # Before a frame, only one space is the collector's. The rest is the frame's indent.
    spaces = start.start() - len(text) if heading else 1
    return re.compile(re.sub("[0-9a-f]+", "[0-9a-f]*", re.escape(text)) + rf"\s{{0,{spaces}}}")


def strip_prefix(line: str, prefix: Prefix | None) -> str:
    """Remove the collector's prefix. If none is known, remove a leading name and timestamp."""
    if prefix and (found := prefix.match(line)):
        return line[found.end() :]
    if named := _NAMED.match(line):
        line = line[named.end() :]
    stamp = find_stamp(line[:200])
    if stamp and _BEFORE_TIME.fullmatch(line, 0, stamp.start()):
        after = _AFTER_TIME.match(line, stamp.end())
        body = line[after.end() if after else stamp.end() :]
        # A line that ends with a time, such as `started: 12:00`, has no prefix.
        return body if body or stamp.start() <= 1 else line
    return line
