"""Add, link, remove and list incidents."""

from datetime import datetime, timedelta
from typing import Self
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from incidents.matching import candidates, lock, merge_into, same_incident
from incidents.models import SEVERITIES, Incident
from pilots.lib.errors import UsageError
from pilots.lib.ids import MAX_NUMBER
from pilots.lib.validation import Document
from pilots.lib.window import Window
from pilots.models import Installation, Repository

# East of UTC, today's local date can be tomorrow in UTC.
_CLOCK_ALLOWANCE = timedelta(days=1)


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
    def of(cls, incident: Incident) -> Self:
        return cls(
            id=incident.pk,
            installation=incident.repository.installation_id,
            repository_id=incident.repository_id,
            repository=incident.repository.full_name,
            culprit_pr=incident.culprit_pr,
            fix_pr=incident.fix_pr,
            occurred_at=incident.occurred_at,
            severity=incident.severity,
            source=incident.source,
        )


def add_incident(
    repository: Repository,
    culprit_pr: int,
    *,
    fix_pr: int | None = None,
    occurred_at: datetime | None = None,
    severity: int | None = None,
) -> tuple[Incident, bool]:
    """Record a defect, and say whether it is new.

    One that is stored already takes what is given here, and is restored if it had been removed.
    """
    _check_numbers(culprit_pr, fix_pr)
    if severity is not None and severity not in SEVERITIES:
        raise UsageError(f"the severity must be from {SEVERITIES[0]} to {SEVERITIES[-1]}")
    if occurred_at and occurred_at > timezone.now() + _CLOCK_ALLOWANCE:
        raise UsageError(f"the incident's date, {occurred_at:%Y-%m-%d}, is in the future")
    Installation.objects.by_id(repository.installation_id).require_enrolled()

    report = Incident(
        repository=repository,
        culprit_pr=culprit_pr,
        fix_pr=fix_pr,
        occurred_at=occurred_at or timezone.now(),
    )
    with transaction.atomic():
        lock([repository.pk])
        stored = candidates(repository, [culprit_pr], fix_pr)
        timed = occurred_at is not None
        incident = same_incident(report, stored, timed=timed) or report
        merge_into(incident, report, stored, timed=timed)
        incident.occurred_at = occurred_at or incident.occurred_at
        incident.severity = severity or incident.severity
        incident.removed_at = None
        incident.save()
    return incident, incident is report


def link_culprit(incident_id: UUID, culprit_pr: int) -> Incident:
    """Name the culprit of an incident that has none."""
    with transaction.atomic():
        incident = _locked(incident_id)
        _check_numbers(culprit_pr, incident.fix_pr)
        if incident.culprit_pr not in (None, culprit_pr):
            raise UsageError(
                f"the incident's culprit is #{incident.culprit_pr}: remove it and add another"
            )
        twins = incident.repository.incidents.filter(culprit_pr=culprit_pr, fix_pr=incident.fix_pr)
        if not incident.fix_pr:
            twins = twins.filter(occurred_at=incident.occurred_at)
        if twin := twins.exclude(pk=incident.pk).first():
            raise UsageError(f"that is recorded already, as incident {twin.pk}")
        if incident.fix_pr:
            report = Incident(culprit_pr=culprit_pr, fix_pr=incident.fix_pr)
            stored = candidates(incident.repository, [culprit_pr], None)
            merge_into(incident, report, stored, timed=False)
        incident.culprit_pr = culprit_pr
        incident.save()
    return incident


def remove_incident(incident_id: UUID) -> Incident:
    """Stop counting an incident. Only `add_incident` can bring it back."""
    with transaction.atomic():
        incident = _locked(incident_id)
        incident.removed_at = timezone.now()
        incident.save(update_fields=["removed_at"])
    return incident


def list_incidents(team: Installation, window: Window | None = None) -> QuerySet[Incident]:
    """The team's incidents, newest first."""
    incidents = Incident.objects.counted().filter(repository__installation=team)
    if window:
        incidents = incidents.filter(window.holds("occurred_at"))
    return incidents.select_related("repository")


def _locked(incident_id: UUID) -> Incident:
    lock(Incident.objects.filter(pk=incident_id).values_list("repository", flat=True))
    return Incident.objects.counted().by_id(incident_id)


def _check_numbers(culprit_pr: int, fix_pr: int | None) -> None:
    if any(number is not None and not 0 < number <= MAX_NUMBER for number in (culprit_pr, fix_pr)):
        raise UsageError(f"a pull request's number must be from 1 to {MAX_NUMBER:,}")
    if culprit_pr == fix_pr:
        raise UsageError(f"pull request #{fix_pr} cannot be its own fix")
