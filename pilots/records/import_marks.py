"""Mark the teams of an import until it ends, so that a killed one is known to be incomplete."""

import hashlib
from codecs import BOM_UTF8
from collections.abc import Iterable

from django.db import transaction

from pilots.lib.database import batched
from pilots.models import ExportedDays, Installation, Repository, UnfinishedImport
from pilots.records.base import Record
from pilots.records.store import BATCH_SIZE
from pilots.records.teams import InstallationRecord, RepositoryRecord


class ImportMarks:
    """Marks teams during an import. Finishing the same file, or `supersede`, clears a mark."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()
        self._teams: set[int] = set()
        self._repositories: set[int] = set()
        self._unmarked: set[int] = set()

    def add_records(self, records: Iterable[Record]) -> None:
        for record in records:
            fields = vars(record)
            team = (
                record.id if isinstance(record, InstallationRecord) else fields.get("installation")
            )
            if team:
                self._teams.add(team)
            own = record.id if isinstance(record, RepositoryRecord) else fields.get("repository")
            if own:
                self._repositories.add(own)

    def begin(self, lines: Iterable[bytes], *, supersede: bool) -> None:
        """Mark those of the file's teams that are already stored."""
        for line in lines:
            self._digest.update(line.removeprefix(BOM_UTF8).strip())
        for ids in batched(self._repositories, BATCH_SIZE):
            owners = Repository.objects.filter(pk__in=ids).values_list("installation", flat=True)
            self._teams.update(owners)
        self._unmarked = set(self._teams)
        with transaction.atomic():
            if supersede:
                UnfinishedImport.objects.filter(installation__in=self._teams).delete()
                ExportedDays.objects.filter(installation__in=self._teams).delete()
            self.mark_new_teams()

    def mark_new_teams(self) -> None:
        """Mark newly stored teams. Call it in each batch's transaction, so that none is missed."""
        stored = Installation.objects.filter(pk__in=self._unmarked).values_list("pk", flat=True)
        sha256 = self._digest.hexdigest()
        marks = [UnfinishedImport(installation_id=team, sha256=sha256) for team in stored]
        UnfinishedImport.objects.bulk_create(marks, ignore_conflicts=True)
        self._unmarked -= {mark.installation_id for mark in marks}

    def finish(self) -> None:
        UnfinishedImport.objects.filter(sha256=self._digest.hexdigest()).delete()
