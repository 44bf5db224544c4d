"""Records that carry a team's gaps into its export, so that an import does not hide them."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import StringConstraints

from pilots.completeness.check import THREADS, VOTES, check_completeness
from pilots.completeness.github import is_collected
from pilots.completeness.imports import unfinished_imports
from pilots.lib.validation import Day, Time
from pilots.lib.window import EARLIEST, LATEST, Window
from pilots.models import ExportedDays, Installation, UnfinishedImport
from pilots.records.base import Ids, register
from pilots.records.teams import TeamRecord


@register
class UnfinishedImportRecord(TeamRecord):
    unique = ["installation_id", "sha256"]

    type: Literal["unfinished_import"] = "unfinished_import"
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
    started_at: Time

    def row(self, ids: Ids) -> UnfinishedImport:
        return self.to_row(UnfinishedImport, installation_id=self.installation)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        marks = UnfinishedImport.objects.filter(installation=installation)
        return cls.from_rows(marks.order_by("pk"))


@register
class ExportedDaysRecord(TeamRecord):
    unique = ["installation_id"]
    replaced = ["since", "until", "threads_until"]

    type: Literal["exported_days"] = "exported_days"
    since: Day
    until: Day
    threads_until: Day | None = None

    def row(self, ids: Ids) -> ExportedDays:
        return self.to_row(ExportedDays, installation_id=self.installation)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        if not is_collected(installation):
            return cls.from_rows(ExportedDays.objects.filter(installation=installation))
        reaches = (each.synced_from for each in installation.repositories.active())
        whole_days = (
            (reach + timedelta(days=1, microseconds=-1)).date() for reach in reaches if reach
        )
        since = max(whole_days, default=EARLIEST)
        finders = [finder for finder in VOTES if finder is not unfinished_imports]
        until, threads_until = (
            check_completeness([installation], Window(since, LATEST), finders=each).complete_until
            or since
            for each in (finders, THREADS)
        )
        fewer = threads_until if threads_until < until else None
        return [cls(installation=installation.pk, since=since, until=until, threads_until=fewer)]
