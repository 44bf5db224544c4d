"""Add or edit one incident as given. Unlike `add_incident`, this never merges incidents."""

from collections.abc import Collection, Sequence
from copy import copy
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from incidents.matching import lock, same_incident
from incidents.models import Incident
from incidents.operations import check_incident
from pilots.lib.errors import UsageError
from pilots.lib.window import midnight


class PossibleRepeat(UsageError):
    def __init__(self, similar: Sequence[Incident]) -> None:
        super().__init__(f"this looks like a repeat of incident {similar[0].pk}")
        self.similar = similar


def create_incident(*, separate_from: Collection[str] | None = None, **fields: Any) -> Incident:
    """Add a new incident, dated now by default.

    With `separate_from`, raise `PossibleRepeat` if it resembles one whose id is not listed there.
    """
    incident = Incident(**fields | {"occurred_at": fields.get("occurred_at") or timezone.now()})
    check_incident(incident)
    with transaction.atomic():
        lock([incident.repository_id])
        if separate_from is not None:
            _confirm(_similar(incident), separate_from)
        _save_apart(incident)
    return incident


@transaction.atomic
def edit_incident(
    incident_id: UUID, *, separate_from: Collection[str] | None = None, **changes: Any
) -> Incident:
    """Set the given fields; None clears one. `separate_from` is as for `create_incident`."""
    incidents = Incident.objects.counted()
    moved_to = [changes["repository"].pk] if "repository" in changes else []
    lock([incidents.by_id(incident_id).repository_id, *moved_to])
    old = incidents.by_id(incident_id)
    incident = copy(old)
    for name, value in changes.items():
        setattr(incident, name, value)
    check_incident(incident)
    if separate_from is not None:
        known = _similar(old)
        _confirm([other for other in _similar(incident) if other not in known], separate_from)
    _save_apart(incident)

    same_fix = (old.repository_id, old.fix_pr) == (incident.repository_id, incident.fix_pr)
    if old.fix_pr and not (same_fix and old.culprit_pr in (None, incident.culprit_pr)):
        # Keep the old numbers as a removed row, or the fix's label would add them again.
        old.pk, old.removed_at = uuid4(), timezone.now()
        _save_apart(old)
    return incident


def _similar(incident: Incident) -> list[Incident]:
    """The counted incidents that may be the same defect as this one."""
    culprit, fix = incident.culprit_pr, incident.fix_pr
    day = midnight(incident.occurred_at.date())
    # If either incident has no pull request number, match on the day.
    alike = Q(occurred_at__gte=day, occurred_at__lt=day + timedelta(1))
    if culprit or fix:
        alike &= Q(culprit_pr=None, fix_pr=None)
    if culprit:
        alike |= Q(culprit_pr=culprit)
    if fix:
        alike |= Q(fix_pr=fix, culprit_pr=None) if culprit else Q(fix_pr=fix)
    others = Incident.objects.counted().exclude(pk=incident.pk)
    return list(others.filter(alike, repository=incident.repository_id))


def _confirm(similar: Sequence[Incident], separate_from: Collection[str]) -> None:
    if any(str(other.pk) not in separate_from for other in similar):
        raise PossibleRepeat(similar)


def _save_apart(incident: Incident) -> None:
    """Save it with an ordinal that no matching row has, so that an import cannot merge the two."""
    near = Q(occurred_at=incident.occurred_at) | Q(fix_pr=incident.fix_pr or 0)
    others = Incident.objects.filter(near, repository=incident.repository_id)
    taken = {
        other.ordinal
        for other in others.exclude(pk=incident.pk)
        if same_incident(incident, [other], timed=True)
    }
    while incident.ordinal in taken:
        incident.ordinal += 1
    incident.save()
