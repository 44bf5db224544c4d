"""The `incident` record."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from django.db.models import Q
from pydantic import Field, model_validator

from incidents.matching import lock, same_incident
from incidents.models import SEVERITIES, Incident, IncidentSource
from pilots.lib.validation import Count, Number, Time
from pilots.models import Installation
from pilots.records.base import Ids, Key, register, upsert
from pilots.records.teams import RepositoryPart

IncidentSeverity = Annotated[Number, Field(le=SEVERITIES[-1])]


@register
class IncidentRecord(RepositoryPart):
    unique = ["id"]
    replaced = ["culprit_pr", "fix_pr", "occurred_at", "severity", "removed_at"]

    type: Literal["incident"] = "incident"
    culprit_pr: Number | None = None
    fix_pr: Number | None = None
    occurred_at: Time
    severity: IncidentSeverity | None = None
    source: IncidentSource | None = None
    ordinal: Count = 0
    removed_at: Time | None = None

    @model_validator(mode="after")
    def _is_not_its_own_fix(self) -> Self:
        if self.fix_pr and self.fix_pr == self.culprit_pr:
            raise ValueError("fix_pr is the same as culprit_pr")
        return self

    def row(self, ids: Ids) -> Incident:
        return self.to_row(Incident, repository_id=self.repository)

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        """Upsert each record into its matching incident. A removed incident stays removed."""
        reports = [record.row(ids) for record in records]
        repositories = {report.repository_id for report in reports}
        lock(repositories)
        related: dict[Key, list[Incident]] = defaultdict(list)
        for stored in Incident.objects.filter(
            Q(fix_pr__in={report.fix_pr for report in reports})
            | Q(occurred_at__in={report.occurred_at for report in reports}),
            repository__in=repositories,
        ):
            for key in _keys(stored):
                related[key].append(stored)

        touched = []
        for report in reports:
            candidates = {row for key in _keys(report) for row in related[key]}
            row = same_incident(report, sorted(candidates, key=str), timed=True) or report
            row.fill_from(report)
            if (row.culprit_pr, row.fix_pr) == (report.culprit_pr, report.fix_pr):
                row.occurred_at = report.occurred_at
                row.severity = report.severity or row.severity
                row.removed_at = row.removed_at or report.removed_at
            touched.append(row)
            # Index it by its own key only: culprit and time would merge distinct exported rows.
            related[_own_key(row)].append(row)
        upsert(touched, cls.unique, cls.replaced)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        incidents = Incident.objects.filter(repository__installation=installation)
        return cls.from_rows(
            incidents.order_by("repository_id", "occurred_at", "fix_pr", "culprit_pr", "ordinal")
        )


def _own_key(incident: Incident) -> Key:
    if incident.fix_pr:
        return ("fix", incident.repository_id, incident.ordinal, incident.fix_pr)
    return ("no fix", *_time_key(incident))


def _time_key(incident: Incident) -> Key:
    return (incident.repository_id, incident.ordinal, incident.culprit_pr, incident.occurred_at)


def _keys(incident: Incident) -> list[Key]:
    """The lookup keys under which a record could match this stored row."""
    return [_own_key(incident), _time_key(incident)]
