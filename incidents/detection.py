"""Finds escaped defects by the label on the pull request that fixes them."""

from collections.abc import Iterable
from datetime import datetime

from django.conf import settings
from django.db import transaction

from incidents.links import culprits_in
from incidents.matching import lock, merge_into, naming, same_incident
from incidents.models import Incident, IncidentSource
from pilots.models import Repository


def has_incident_label(labels: Iterable[str]) -> bool:
    label = settings.GRAFT_INCIDENT_LABEL
    return label is not None and label.casefold() in map(str.casefold, labels)


def record_labelled(
    repository: Repository, *, number: int, labels: Iterable[str], body: str, opened_at: datetime
) -> None:
    """Store the incidents that a live pull request fixes. Safe to repeat; free with no label.

    They are dated by its opening, the one time that is the same whenever it is read.
    """
    if not has_incident_label(labels):
        return
    former_names = repository.former_names.values_list("full_name", flat=True)
    culprits = culprits_in(body, {repository.full_name.lower(), *former_names}, number)
    with transaction.atomic():
        lock([repository.pk])
        stored = naming(repository, culprits, number)
        if any(row.removed_at and not row.culprit_pr for row in stored):
            return  # an operator has said that this fixed no incident, whatever it names now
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
