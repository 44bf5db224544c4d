"""Detect incidents from the label on the pull request that fixes them."""

from collections.abc import Iterable
from datetime import datetime

from django.conf import settings
from django.db import transaction

from incidents.links import culprits_in
from incidents.matching import candidates, lock, merge_into, same_incident
from incidents.models import Incident, IncidentSource
from pilots.models import Repository


def has_incident_label(labels: Iterable[str]) -> bool:
    label = settings.GRAFT_INCIDENT_LABEL
    return label is not None and label.casefold() in map(str.casefold, labels)


def record_labelled(
    repository: Repository, *, number: int, labels: Iterable[str], body: str, opened_at: datetime
) -> None:
    """Store the incidents that a labelled pull request fixes. Idempotent; no label, no query.

    They are dated by its opening time, which unlike its other times never changes.
    """
    if not has_incident_label(labels):
        return
    former_names = repository.former_names.values_list("full_name", flat=True)
    culprits = culprits_in(body, {repository.full_name.lower(), *former_names}, number)
    with transaction.atomic():
        lock([repository.pk])
        stored = candidates(repository, culprits, number)
        if any(row.removed_at and not row.culprit_pr for row in stored):
            return  # Its unlinked incident was removed, so ignore any culprits named since.
        for culprit in culprits or (None,):
            report = Incident(
                repository=repository,
                culprit_pr=culprit,
                fix_pr=number,
                occurred_at=opened_at,
                source=IncidentSource.LABEL,
            )
            row = same_incident(report, stored, timed=False)
            if row is None:
                report.save(force_insert=True)
            elif not (row.culprit_pr and row.fix_pr):
                merge_into(row, report, stored, timed=False)
                row.save()
