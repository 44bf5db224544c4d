"""Records that carry a team's gaps into its export, so that an import does not hide them."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import Annotated, Literal, Self

from pydantic import StringConstraints

from pilots.completeness.check import FINDINGS, VOTES, Finder, check_completeness
from pilots.completeness.github import is_collected, refused_role_checks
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
        until, threads_until = (_until(installation, since, each) for each in (VOTES, FINDINGS))
        other = None if threads_until == until else threads_until
        return [cls(installation=installation.pk, since=since, until=until, threads_until=other)]


def _until(team: Installation, since: date, finders: Iterable[Finder]) -> date:
    """The first incomplete day, leaving out the gaps that other records carry."""
    others = [each for each in finders if each not in (unfinished_imports, refused_role_checks)]
    return check_completeness([team], Window(since, LATEST), finders=others).complete_until or since
