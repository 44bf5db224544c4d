"""Read a bundle file as numbered lines, whatever its compression, encoding or layout."""

import codecs
import csv
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO

from incidents.replay.bundle import DAMAGED, open_evidence
from incidents.replay.investigators.evidence.json_records import split_document

MAX_LINE = 64_000
MAX_DOCUMENT = 8_000_000
"""A JSON document that spans lines is parsed whole up to this size, and read as text past it."""

_DAMAGED = (*DAMAGED, UnicodeError)


@dataclass
class Unread:
    """What could not be read of one file."""

    undecoded: int = 0
    """Lines that are binary, or in an encoding other than the file's."""
    first_undecoded: int = 0
    cut: int = 0
    """Lines longer than `MAX_LINE`."""
    damaged_after: int | None = None
    """The last line that could be read, if the file is damaged."""

    def notes(self, name: str) -> Iterator[str]:
        if self.undecoded:
            count = _count_lines(self.undecoded)
            yield f"{name}: {count} could not be decoded, from line {self.first_undecoded}."
        if self.cut:
            yield f"{name}: {_count_lines(self.cut)} cut at {MAX_LINE:,} characters."
        if self.damaged_after is not None:
            yield f"{name}: damaged, so nothing was read after line {self.damaged_after}."


def _count_lines(count: int) -> str:
    return f"{count:,} line{'s' * (count != 1)}"


def read_lines(path: Path, unread: Unread) -> Iterator[tuple[int, str]]:
    """Yield numbered lines. A CSV row or a record of a JSON document becomes one line of JSON."""
    lines = _lines(path, unread)
    head = list(islice(lines, 2))
    first = head[0].strip() if head else ""
    if {".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes}:
        yield from _rows(chain(head, lines), max(",\t;", key=first.count), unread)
        return
    if first in ("{", "[") or first.startswith("[{") or (first[:1] == "{" and len(head) == 1):
        with suppress(ValueError, RecursionError, *_DAMAGED), _open(path) as file:
            records = list(split_document(json.loads(file.read(MAX_DOCUMENT))))
            # Finish the count of undecoded lines. No line of a parsed document is cut.
            for _ in lines:
                pass
            unread.cut = 0
            yield from ((0, json.dumps(record)) for record in records)
            return
    yield from enumerate(chain(head, lines), 1)


def _rows(lines: Iterator[str], delimiter: str, unread: Unread) -> Iterator[tuple[int, str]]:
    # The line breaks go back in, because a quoted cell may hold a whole traceback.
    rows = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter)
    try:
        names = next(rows, [])
        for row in filter(None, rows):
            yield rows.line_num, json.dumps(dict(zip(names, row, strict=False)))
    except csv.Error:
        unread.damaged_after = rows.line_num


def _lines(path: Path, unread: Unread) -> Iterator[str]:
    number = 0
    try:
        with _open(path) as file:
            while line := file.readline(MAX_LINE):
                number += 1
                if len(line) == MAX_LINE and not line.endswith("\n"):
                    unread.cut += 1
                    while (rest := file.readline(MAX_LINE)) and not rest.endswith("\n"):
                        pass
                binary = "\0" in line
                if binary or "\ufffd" in line:
                    unread.undecoded += 1
                    unread.first_undecoded = unread.first_undecoded or number
                yield "" if binary else line.rstrip()
    except _DAMAGED:
        # Keep what was read: a log that was copied during compression has a readable start.
        unread.damaged_after = number


def _open(path: Path) -> IO[str]:
    file = open_evidence(path)
    try:
        wide = file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    except _DAMAGED:
        file.close()
        raise
    return io.TextIOWrapper(file, encoding="utf-16" if wide else "utf-8-sig", errors="replace")
