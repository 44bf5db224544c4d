"""Read a bundle file as a stream of entries. An entry is a line and its continuation lines."""

import bz2
import codecs
import csv
import gzip
import io
import json
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from incidents.replay.investigators.evidence.frames import is_frame
from incidents.replay.investigators.evidence.timestamps import find_stamp

MAX_LINE = 64_000
MAX_ENTRY_LINES = 300
MAX_DOCUMENT = 8_000_000
"""A JSON document that spans lines is parsed whole up to this size, and read as text past it."""
MAX_SHAPES = 10_000
"""Past this many line shapes, INFO and DEBUG lines are grouped by their first few letters."""

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_OUTCOME = re.compile(rb"[ =:\"](?:[45]\d\d\b|exit\D{1,12}[1-9])")
_CHATTER = re.compile(rb"(?:INFO|DEBUG|[=\"]info|[=\"]debug|level\":[23]0)\b.{0,8}")
_NOTEWORTHY = re.compile(rb"rror|xception|ERROR|fail|eploy|eleas|onfig|aintenance")
_CONTAINER = re.compile(r"[\w.-]+ +\| |\[pod/\S+\] ")
# What syslog, a container runtime or a platform puts between the time and the program's own line.
_COLLECTOR = re.compile(
    r"\]?(?: std(?:out|err) [FP]| (?:\S+ )?[\w./-]+\[[\w.]+\]:| \S+ [\w.-]+:)? ?"
)
_TRACE_PART = re.compile(
    r"$|Traceback \(most|Caused by|During handling|The above exception|goroutine \d|created by "
    r"|\[signal |[\w./@*)\[\]-]+\(.*\)$|[}\]]|\s+(?:at |from |\.\.\. |Suppressed: |\^)"
)
_EXCEPTION = re.compile(r"[\w.$:]*[A-Z]\w*(?: \[\w+\])?(?::|$)")
_ITEM = re.compile(r"\s*[-*] ")


class LogEntry(NamedTuple):
    line: int
    lines: list[str]
    shape: int
    """Equal for entries that differ only in their numbers and ids."""


def read_entries(path: Path, *, prose: bool = False) -> Iterator[LogEntry]:
    """The entries of a file, in bounded memory. In `prose`, only an indent continues a line."""
    kinds: dict[tuple[int, bool, bool], tuple[bool, bool, bool]] = {}
    entry: list[str] = []
    start = shape = 0
    stamped = tracing = crowded = False
    for number, line in _records(path):
        raw = line.encode(errors="replace")
        chatter = crowded and _CHATTER.search(raw, 0, 200)
        telling = raw[: chatter.end()] if chatter and not _NOTEWORTHY.search(raw) else raw
        own = hash((telling.translate(None, b"0123456789abcdef"), *_OUTCOME.findall(raw)))
        key = (own, stamped, tracing)
        if key not in kinds:
            if len(kinds) >= MAX_SHAPES:
                kinds.clear()
                crowded = True
            kinds[key] = _place(line, stamped and not prose, tracing)
        continues, has_stamp, tracing = kinds[key]
        if entry and continues and (line or not prose):
            if len(entry) >= MAX_ENTRY_LINES:
                # Drop from the middle: the exception may be at either end.
                del entry[MAX_ENTRY_LINES // 2]
            entry.append(line)
            shape = hash((shape, own))
            continue
        if entry:
            yield LogEntry(start, entry, shape)
        entry, start, shape, stamped = [line] if line else [], number, own, has_stamp
    if entry:
        yield LogEntry(start, entry, shape)


def entry_text(entry: LogEntry) -> str:
    """An entry as plain text: JSON as `key=value`, and escaped line breaks as real ones."""
    first, *rest = (_plain(line) for line in entry.lines)
    text = "\n".join([first, *map(_body, rest)]).rstrip()
    if "\\n" in text:
        text = text.replace("\\n", "\n").replace("\\t", "\t")
    return text.replace('\\"', '"').replace("#012", "\n").replace("#011", "\t")


def _place(line: str, stamped: bool, tracing: bool) -> tuple[bool, bool, bool]:
    """Whether the line continues the entry, has a time, and leaves a Python traceback open."""
    text = _plain(line)
    has_stamp = find_stamp(text[:200]) is not None
    body = _body(text)
    # Outside a traceback, spaces after a timestamp are column padding, not an indent.
    indented = (body if tracing else line)[:1].isspace()
    if _ITEM.match(text) or (not indented and ("\n" in text or "\\n" in text)):
        return False, has_stamp, False
    opens = "Traceback (most" in body or 'File "' in body
    if "Traceback (most" in body[1:].lstrip():
        return False, has_stamp, True
    continues = bool(
        (indented and (tracing or not has_stamp))
        or _TRACE_PART.match(body)
        or (is_frame(body[:1000]) and not find_stamp(body[:200]) and "): " not in body)
        or (tracing and _EXCEPTION.match(body))
        or (stamped and not has_stamp and not line.startswith("{"))
    )
    return continues, has_stamp, opens or (tracing and body[:1].isspace())


def _body(line: str) -> str:
    """The line as the program wrote it, without the prefix that a log collector gave it."""
    if container := _CONTAINER.match(line):
        line = line[container.end() :]
    stamp = find_stamp(line[:60])
    if stamp and stamp.start() <= 1 and (carrier := _COLLECTOR.match(line, stamp.end())):
        return line[carrier.end() :]
    return line


def _plain(line: str) -> str:
    line = _COLOUR.sub("", line)
    brace = line.find('{"')
    if brace < 0 or not line.endswith("}"):
        return line
    try:
        record = json.loads(line[brace:])
        if isinstance(record.get("log"), str) and "time" in record:
            return f"{record['time']} {_plain(record['log'].rstrip())}"
        fields = sorted(_fields(record), key=lambda field: "\n" in field)
    except (ValueError, RecursionError):
        return line
    # Replace lone surrogates: JSON allows them, but they cannot be written as UTF-8.
    return line[:brace] + " ".join(fields).encode(errors="replace").decode()


def _fields(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, name)
    elif isinstance(value, list):
        items = [" ".join(_fields(item)) for item in value]
        separator = "\n" if items and is_frame(items[-1][:1000]) else " "
        yield f"{key}={separator.join(items)}"
    elif value not in (None, ""):
        yield f"{key}={value}" if key else str(value)


def _records(path: Path) -> Iterator[tuple[int, str]]:
    """Yield numbered lines. A CSV row or a record of a JSON document becomes one line."""
    lines = _lines(path)
    head = list(islice(lines, 2))
    first = head[0].strip() if head else ""
    if {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}:
        delimiter = max(",\t;", key=first.count)
        rows = csv.reader(chain(head, lines), delimiter=delimiter)
        with suppress(csv.Error):
            names = next(rows, [])
            for row in rows:
                yield rows.line_num, " ".join(map("=".join, zip(names, row, strict=False)))
        return
    if first in ("{", "[") or first.startswith("[{") or (first[:1] == "{" and len(head) == 1):
        with suppress(ValueError, RecursionError, *_DAMAGED), _open(path) as file:
            document = json.loads(file.read(MAX_DOCUMENT))
            yield from ((0, json.dumps(record)) for record in list(_split(document)))
            return
    yield from enumerate(chain(head, lines), 1)


def _split(document: object) -> Iterator[object]:
    """Yield each object in the document's lists, then the rest of the document."""
    if isinstance(document, list):
        for item in document:
            yield from _split(item)
    elif isinstance(document, dict):
        rest = {}
        for key, value in document.items():
            if isinstance(value, list) and value and isinstance(value[0], dict):
                yield from _split(value)
            else:
                rest[key] = value
        if rest:
            yield rest
    else:
        yield {"message": document}


_DAMAGED = (OSError, EOFError, zlib.error, lzma.LZMAError, UnicodeError)


def _lines(path: Path) -> Iterator[str]:
    # A log copied while it was being compressed still has a readable start.
    with suppress(*_DAMAGED), _open(path) as file:
        while line := file.readline(MAX_LINE):
            rest = line
            while len(rest) == MAX_LINE and not rest.endswith("\n"):
                rest = file.readline(MAX_LINE)
            yield "" if "\0" in line else line.rstrip()


def _open(path: Path) -> IO[str]:
    file = _OPENERS.get(path.suffix.lower(), open)(path, "rb")
    try:
        wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    except _DAMAGED:
        file.close()
        raise
    return io.TextIOWrapper(file, encoding="utf-16" if wide else "utf-8-sig", errors="replace")
