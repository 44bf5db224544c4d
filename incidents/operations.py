"""Add, link, remove and list incidents."""

from datetime import datetime
from typing import NamedTuple, Self
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from incidents.matching import candidates, lock, merge_into, same_incident
from incidents.models import SEVERITIES, Incident
from pilots.lib.errors import UsageError
from pilots.lib.ids import MAX_NUMBER
from pilots.lib.validation import Document
from pilots.lib.window import today
from pilots.models import Installation, Repository


class IncidentDocument(Document):
    id: UUID
    installation: int
    repository_id: int
    repository: str
    culprit_pr: int | None
    fix_pr: int | None
    occurred_at: datetime
    severity: int | None
    source: str

    @classmethod
    def of(cls, incident: Incident, **more: object) -> Self:
        repository = incident.repository
        return cls.from_row(
            incident,
            installation=repository.installation_id,
            repository=repository.full_name,
            **more,
        )


class StoredIncident(NamedTuple):
    incident: Incident
    is_new: bool
    merged: UUID | None
    """Another incident that turned out to be the same defect, and was merged into this one."""


def add_incident(
    repository: Repository,
    culprit_pr: int | None,
    *,
    fix_pr: int | None = None,
    occurred_at: datetime | None = None,
    severity: int | None = None,
) -> StoredIncident:
    """Upsert a defect, so that a script can report it again. A removed one is restored."""
    report = Incident(
        repository=repository,
        culprit_pr=culprit_pr,
        fix_pr=fix_pr,
        occurred_at=occurred_at or timezone.now(),
        severity=severity,
    )
    check_incident(report)
    with transaction.atomic():
        lock([repository.pk])
        if culprit_pr or fix_pr:
            stored = candidates(repository, filter(None, [culprit_pr]), fix_pr)
        else:
            stored = list(repository.incidents.filter(occurred_at=report.occurred_at))
        timed = occurred_at is not None
        incident = same_incident(report, stored, timed=timed) or report
        merged = merge_into(incident, report, stored, timed=timed)
        incident.occurred_at = occurred_at or incident.occurred_at
        incident.severity = severity or incident.severity
        incident.removed_at = None
        incident.save()
    return StoredIncident(incident, incident is report, merged)


@transaction.atomic
def link_culprit(incident_id: UUID, culprit_pr: int) -> StoredIncident:
    """Set an incident's missing culprit, and merge in any incident that has only that culprit."""
    incident, merged = _locked(incident_id), None
    _check_numbers(culprit_pr, incident.fix_pr)
    if incident.culprit_pr == culprit_pr:
        return StoredIncident(incident, False, None)
    if incident.culprit_pr:
        raise UsageError(
            f"the incident's culprit is #{incident.culprit_pr}: edit it to change that"
        )
    twins = incident.repository.incidents.filter(culprit_pr=culprit_pr, fix_pr=incident.fix_pr)
    if not incident.fix_pr:
        twins = twins.filter(occurred_at=incident.occurred_at)
    if twin := twins.first():
        raise UsageError(f"that is recorded already, as incident {twin.pk}")
    if incident.fix_pr:
        report = Incident(culprit_pr=culprit_pr, fix_pr=incident.fix_pr)
        stored = candidates(incident.repository, [culprit_pr], None)
        merged = merge_into(incident, report, stored, timed=False)
    incident.culprit_pr = culprit_pr
    incident.save()
    return StoredIncident(incident, False, merged)


def remove_incident(incident_id: UUID) -> Incident:
    """Stop counting an incident. Only adding it again brings it back."""
    with transaction.atomic():
        incident = _locked(incident_id)
        incident.removed_at = timezone.now()
        incident.save(update_fields=["removed_at"])
    return incident


def list_incidents(team: Installation) -> QuerySet[Incident]:
    """The team's incidents, newest first."""
    incidents = Incident.objects.counted().filter(repository__installation=team)
    return incidents.select_related("repository")


def check_incident(incident: Incident) -> None:
    """Raise `UsageError` unless someone may enter this incident."""
    _check_numbers(incident.culprit_pr, incident.fix_pr)
    if incident.severity is not None and incident.severity not in SEVERITIES:
        raise UsageError(f"the severity must be from {SEVERITIES[0]} to {SEVERITIES[-1]}")
    if (day := incident.occurred_at.date()) > today():
        raise UsageError(f"the incident's day, {day}, is in the future: today is {today()} in UTC")
    Installation.objects.by_id(incident.repository.installation_id).require_enrolled()


def _locked(incident_id: UUID) -> Incident:
    lock(Incident.objects.filter(pk=incident_id).values_list("repository", flat=True))
    return Incident.objects.counted().by_id(incident_id)


def _check_numbers(culprit_pr: int | None, fix_pr: int | None) -> None:
    if any(number is not None and not 0 < number <= MAX_NUMBER for number in (culprit_pr, fix_pr)):
        raise UsageError(f"a pull request's number must be from 1 to {MAX_NUMBER:,}")
    if fix_pr and culprit_pr == fix_pr:
        raise UsageError(f"pull request #{fix_pr} cannot be its own fix")
