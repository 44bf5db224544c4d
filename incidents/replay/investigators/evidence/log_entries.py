"""Read a bundle file as a stream of entries. An entry is a line and its continuation lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from incidents.replay.investigators.evidence import frame_formats as formats
from incidents.replay.investigators.evidence.file_lines import Unread, read_lines
from incidents.replay.investigators.evidence.json_records import (
    parse_record,
    record_message,
    record_text,
)
from incidents.replay.investigators.evidence.log_prefixes import Prefix, find_prefix, strip_prefix
from incidents.replay.investigators.evidence.timestamps import find_stamp

MAX_ENTRY_LINES = 300
MAX_SHAPES = 10_000
"""Past this many line shapes, INFO and DEBUG lines are grouped by their first few letters."""

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LOGFMT = re.compile(r'\w+=\S* (?:\w+=\S* )*(?:log|msg|message)=("(?:\\["\\t]|[^"\\])*")$')
"""A logfmt record that ends with one line of a program's output."""
_OUTCOME = re.compile(rb"[ =:\"](?:[45]\d\d\b|exit\D{1,12}[1-9])")
_CHATTER = re.compile(rb"(?:INFO|DEBUG|[=\"]info|[=\"]debug|level\":[23]0)\b.{0,8}")
_NOTEWORTHY = re.compile(rb"rror|xception|ERROR|fail|eploy|eleas|onfig|aintenance")
_TRACE_PART = re.compile(
    r"$|Traceback \(most|Caused by|Wrapped by|During handling|The above exception|goroutine \d"
    r"|created by |\[signal |[\w./@*()\[\]-]+\(.*\)$|[}\]]|(?:PHP )?[Ss]tack (?:back)?trace:"
    r"|\[stacktrace\]|\[previous exception\]|#\d+ [{\[/]|Next [\w\\]+: |[│╭╰]|-+> |E {3}|==\d*="
    r"|\s+(?:at |from |\.\.\. |Suppressed: |[\^|]|\+-|---|\[cause\]|thrown in |\d+: )"
)
"""How the lines of a traceback that are not frames begin."""
_BEFORE_ERROR = re.compile(r"Traceback \(most|^\s*\^+$")
_TRACEBACK_BODY = re.compile(r"(?!\s*\+-+$)(?:$|[\s│╰]|-+> )")
"""A line between Python's frames and its error. The last rule of an exception group is not."""
_ENDS_WITH_ERROR = (formats.RUST_PANIC, formats.LOCATION)
_ITEM = re.compile(r"\s*[-*] ")
_WRAPPED = re.compile(r"(?<=\S) │\n│ (?=\S)")
"""Where Rich broke a long path at the edge of its box."""


class LogEntry(NamedTuple):
    line: int
    lines: list[str]
    shape: int
    """Equal for entries that differ only in their numbers and ids."""
    prefix: Prefix | None


class _State(NamedTuple):
    """The parser's state between two lines."""

    prefix: Prefix | None = None
    stamped: bool = False
    """The entry's first line has a time."""
    awaits_error: bool = False
    """A traceback is open, and its error's message is still to come."""
    after_blank: bool = False


class _Placing(NamedTuple):
    continues: bool | None
    """None if it continues the entry only when the line above has the same prefix."""
    within: _State
    """The next state, if the line continues the entry."""
    fresh: _State
    """The next state, if it begins an entry."""


def read_entries(
    path: Path, *, prose: bool = False, unread: Unread | None = None
) -> Iterator[LogEntry]:
    """The entries of a file, in bounded memory. In `prose`, a time does not mark an entry."""
    # Cache `_place` by line shape, so that its regexes run once per shape, not once per line.
    placings: dict[tuple[int, _State], _Placing] = {}
    entry: list[str] = []
    start = shape = 0
    state, crowded = _State(), False
    for number, line in read_lines(path, unread or Unread()):
        raw = line.encode(errors="replace")
        chatter = crowded and _CHATTER.search(raw, 0, 200)
        telling = raw[: chatter.end()] if chatter and not _NOTEWORTHY.search(raw) else raw
        own = hash((telling.translate(None, b"0123456789abcdef"), *_OUTCOME.findall(raw)))
        if (placing := placings.get((own, state))) is None:
            if len(placings) >= MAX_SHAPES:
                placings.clear()
                crowded = True
            placing = placings[own, state] = _place(line, state, prose)
        continues, within, fresh = placing
        if continues is None and entry and within.prefix:
            continues = bool(within.prefix.match(_unwrap(entry[-1]) or ""))
        if entry and continues:
            if len(entry) >= MAX_ENTRY_LINES:
                # Drop from the middle: the exception may be at either end.
                del entry[MAX_ENTRY_LINES // 2]
            entry.append(line)
            shape, state = hash((shape, own)), within
            continue
        if entry:
            yield LogEntry(start, entry, shape, state.prefix)
        entry, start, shape, state = [line] if line else [], number, own, fresh
    if entry:
        yield LogEntry(start, entry, shape, state.prefix)


def entry_text(entry: LogEntry) -> str:
    """An entry as plain text: JSON as `key=value`, and escaped line breaks as real ones."""
    first, *rest = entry.lines
    bodies = (_unwrap(line) for line in rest)
    lines = [_plain(first), *(strip_prefix(body or "", entry.prefix) for body in bodies)]
    text = _WRAPPED.sub("", "\n".join(lines).rstrip())
    if "\\n" in text and not (rest and re.search(r"\b[A-Za-z]:\\", text)):  # not C:\new
        text = text.replace("\\n", "\n").replace("\\t", "\t")
    return text.replace('\\"', '"').replace("#012", "\n").replace("#011", "\t")


def _place(line: str, state: _State, prose: bool) -> _Placing:
    """Decide whether a line continues the entry above it."""
    text = _unwrap(line)
    has_stamp = find_stamp(_plain(line)[:200]) is not None
    if text is None:
        return _Placing(False, state, _State(None, has_stamp))
    wrapped = text != _COLOUR.sub("", line)
    prefix = find_prefix(text, state.prefix)
    body = strip_prefix(text, prefix)
    form, frame = formats.match_frame(body[:2000]) or (None, None)
    in_traceback = state.awaits_error or state.after_blank
    # Outside a traceback, spaces after a timestamp are column padding, not an indent.
    indented = (body if in_traceback else text)[:1].isspace()
    is_bare_frame = bool(form and frame and not form.has_message and form is not formats.LOCATION)

    continues: bool | None
    if _ITEM.match(text) or (not indented and "\\n" in text and not is_bare_frame):
        continues = False
    elif prose and not line:
        continues = state.awaits_error
    elif "Traceback (most" in body and prefix != state.prefix:
        # Text before the heading is either a collector's prefix or the entry's own message.
        continues = None if prefix else True
    elif (indented and (in_traceback or wrapped or not has_stamp)) or _TRACE_PART.match(body):
        continues = True
    elif is_bare_frame:
        continues = True if prefix == state.prefix or not prefix or body[0].isspace() else None
    elif state.awaits_error and (prefix or wrapped or not has_stamp):
        continues = not find_stamp((body if prefix else text)[:40])
    else:
        continues = state.stamped and not (has_stamp or prose or wrapped)

    awaits_error = bool(
        _BEFORE_ERROR.search(body)
        or (form and (form.innermost_last or form in _ENDS_WITH_ERROR))
        or (state.awaits_error and not form and _TRACEBACK_BODY.match(body))
    )
    return _Placing(
        continues,
        _State(prefix, state.stamped, awaits_error, not body),
        _State(prefix, has_stamp, awaits_error),
    )


def _unwrap(line: str) -> str | None:
    """The program's line inside JSON or logfmt. None for a record with a whole traceback."""
    line = _COLOUR.sub("", line)
    if record := _LOGFMT.match(line):
        line = json.loads(record[1], strict=False)
    try:
        while parsed := parse_record(line):
            if (message := record_message(parsed[1])) is None:
                return None
            line = _COLOUR.sub("", message)
    except RecursionError:
        return None
    return line


def _plain(line: str) -> str:
    """The line with its JSON, and any JSON wrapped in that, as `key=value` pairs."""
    line = _COLOUR.sub("", line)
    if line.endswith('}"') and (record := _LOGFMT.match(line)):
        line = line[: record.start(1)] + json.loads(record[1], strict=False)
    try:
        if parsed := parse_record(line):
            return parsed[0] + _COLOUR.sub("", record_text(parsed[1]))
    except RecursionError:
        pass
    return line
