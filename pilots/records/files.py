"""Import JSON Lines files. A file is validated in full before any of it is stored."""

import sqlite3
import tempfile
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import IO

from django.conf import settings
from django.db import transaction
from pydantic import ValidationError

from pilots.bots import queue_backfill
from pilots.lib.database import batched, renew_statistics
from pilots.lib.errors import InvalidFile, Problem, UsageError
from pilots.lib.names import fold
from pilots.lib.strict_json import RepeatedKey, parse_json
from pilots.lib.terminal import Progress, no_progress
from pilots.lib.validation import explain
from pilots.models import Installation, Repository
from pilots.records.base import Record, Ref, record_types
from pilots.records.bots import BotRecord, CardSourceRecord
from pilots.records.import_marks import ImportMarks
from pilots.records.roster import Roster
from pilots.records.store import BATCH_SIZE, find_rows, store_records
from pilots.records.teams import InstallationRecord, RepositoryRecord

MAX_LINE_BYTES = 256 * 1024


def import_records(
    source: IO[bytes], name: str, progress: Progress = no_progress, *, supersede: bool = False
) -> Counter[str]:
    """Store a file's records and count them by type, or raise `InvalidFile` and store nothing."""
    # The second pass reads a copy: a pipe cannot be read twice, and a file may have grown.
    with tempfile.TemporaryFile(dir=settings.GRAFT_DATA_DIR) as copy, closing(_Defined()) as seen:
        counts: Counter[str] = Counter()
        roster = Roster()
        marks = ImportMarks()
        spellings: dict[tuple[str, str], str] = {}
        for batch in batched(_read(source, name, copy), BATCH_SIZE):
            if (
                problem := _unknown_bot(batch, roster)
                or _unknown_row(batch, seen)
                or _unfit_team(batch)
                or _conflict(batch)
                or _clashing_name(batch, spellings)
            ):
                raise InvalidFile(name, [problem])
            marks.add_records(record for _, record in batch)
            counts.update(record.type for _, record in batch)
            progress(counts.total(), None)

        copy.seek(0)
        marks.begin(copy, supersede=supersede)
        copy.seek(0)
        stored, measured = 0, 0
        for batch in batched(_read(copy, name), BATCH_SIZE):
            with transaction.atomic():
                store_records(record for _, record in batch)
                marks.mark_new_teams()
            _queue_backfills(batch)
            stored += len(batch)
            # Refresh the planner's statistics as the tables grow, for the import's own look-ups.
            if stored >= max(4 * measured, BATCH_SIZE):
                renew_statistics(measured := stored)
            progress(stored, counts.total())
        if 0 < measured < stored:
            renew_statistics(stored)
        marks.finish()
    return counts


def parse_record(line: bytes, types: Mapping[str, type[Record]]) -> Record:
    """Read one line, or raise `ValueError` with the cause."""
    if b"\0" in line:  # JSON never holds one, and UTF-16 is full of them.
        raise ValueError("not UTF-8 text, perhaps UTF-16; save the file as UTF-8")
    if len(line) > MAX_LINE_BYTES:
        raise ValueError(f"longer than {MAX_LINE_BYTES // 1024} KiB")
    try:
        data = parse_json(line)
    except RepeatedKey:
        raise
    except ValueError as error:
        fault = str(error).replace("line 1 ", "")
        raise ValueError(f"not a JSON object in UTF-8 on one line: {fault}") from None
    if not isinstance(data, dict):
        raise ValueError("not a JSON object")
    kind = types.get(str(data.pop("type", "")).strip().lower())
    if kind is None:
        raise ValueError(f"type must be one of {', '.join(types)}")
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise ValueError("; ".join(map(explain, error.errors()[:3]))) from None


def format_record(record: Record) -> str:
    return record.model_dump_json(exclude_none=True)


def _read(
    source: IO[bytes], name: str, copy: IO[bytes] | None = None
) -> Iterator[tuple[int, Record]]:
    types = record_types()
    for number, line in enumerate(iter(partial(source.readline, MAX_LINE_BYTES + 1), b""), 1):
        if copy:
            copy.write(line)
        if len(line) <= MAX_LINE_BYTES and not (line := line.removeprefix(BOM_UTF8).strip()):
            continue
        try:
            yield number, parse_record(line, types)
        except ValueError as error:
            raise InvalidFile(name, [Problem(number, str(error))]) from None


class _Defined:
    """The rows that a file has defined so far. They spill to disk, so that memory stays flat."""

    def __init__(self) -> None:
        self.scratch = sqlite3.connect("")
        self.scratch.execute("CREATE TABLE refs (ref TEXT PRIMARY KEY) WITHOUT ROWID")

    def add(self, refs: set[Ref]) -> None:
        rows = ([self._text(ref)] for ref in refs)
        self.scratch.executemany("INSERT OR IGNORE INTO refs VALUES (?)", rows)

    def __contains__(self, ref: Ref) -> bool:
        found = self.scratch.execute("SELECT 1 FROM refs WHERE ref = ?", [self._text(ref)])
        return found.fetchone() is not None

    def close(self) -> None:
        self.scratch.close()

    @staticmethod
    def _text(ref: Ref) -> str:
        return f"{ref.kind.__name__}{ref.key}"


def _unknown_bot(batch: Sequence[tuple[int, Record]], roster: Roster) -> Problem | None:
    """The first record whose bot is unknown or ambiguous. The others have theirs filled in."""
    roster.look_up([record for _, record in batch])
    for line, record in batch:
        try:
            roster.resolve(record)
        except UsageError as error:
            return Problem(line, str(error))
    return None


def _unknown_row(batch: Sequence[tuple[int, Record]], seen: _Defined) -> Problem | None:
    """The first record that names a row which is neither stored nor earlier in the file."""
    defined: set[Ref] = set()
    first_named: dict[Ref, int] = {}
    for line, record in batch:
        for ref in record.needs():
            if ref not in defined and ref.kind is not BotRecord:  # the roster has checked bots
                first_named.setdefault(ref, line)
        if own := record.defines():
            defined.add(own)
    outside = [ref for ref in first_named if ref not in seen]
    stored = find_rows(outside)
    seen.add(defined)
    for ref in outside:
        if ref not in stored:
            return Problem(first_named[ref], f"unknown {ref}: not stored, nor earlier in the file")
    return None


def _clashing_name(
    batch: Sequence[tuple[int, Record]], spellings: dict[tuple[str, str], str]
) -> Problem | None:
    """Refuse "Équipe" beside "équipe". Version 0.1.0 kept them apart, so do not merge them."""
    for line, record in batch:
        for kind, name in record.names().items():
            first = name and spellings.setdefault((kind, fold(name)), name)
            # bytes.lower() folds ASCII alone, as that version did.
            if name and first and name.encode().lower() != first.encode().lower():
                advice = "spell them alike if they are one, or else rename one"
                return Problem(line, f"the {kind} names {first!r} and {name!r} clash: {advice}")
    return None


def _conflict(batch: Sequence[tuple[int, Record]]) -> Problem | None:
    return next((Problem(line, why) for line, record in batch if (why := record.conflict())), None)


def _unfit_team(batch: Sequence[tuple[int, Record]]) -> Problem | None:
    named = {record.id for _, record in batch if isinstance(record, InstallationRecord)}
    moving = [record for _, record in batch if isinstance(record, RepositoryRecord)]
    teams = Installation.objects.in_bulk(named | {record.installation for record in moving})
    stored = Repository.objects.filter(pk__in=[record.id for record in moving])
    is_made_up = dict(stored.values_list("pk", "installation__made_up"))
    for line, record in batch:
        if isinstance(record, InstallationRecord) and (team := teams.get(record.id)):
            if team.is_being_purged:
                return Problem(line, f"installation {team.pk} is being purged")
            if team.made_up != bool(record.made_up):
                return Problem(line, f"made_up differs from the stored installation {team.pk}")
        if isinstance(record, RepositoryRecord):
            team = teams.get(record.installation)
            if team and is_made_up.get(record.id, team.made_up) != team.made_up:
                return Problem(line, "a repository cannot move between real and made-up teams")
    return None


def _queue_backfills(batch: Sequence[tuple[int, Record]]) -> None:
    """Queue backfills for synced teams now, or their pull requests would seem to lack cards."""
    edited = {
        record.installation
        for _, record in batch
        if isinstance(record, BotRecord | CardSourceRecord)
    }
    for team in Installation.objects.filter(pk__in=edited, synced_at__isnull=False):
        queue_backfill(team)
