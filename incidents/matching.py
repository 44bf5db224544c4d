"""Match a reported incident to a stored one, to avoid duplicates.

An operator, a file and a label may each report the same defect, knowing different parts of it.
"""

from collections.abc import Collection, Iterable
from uuid import UUID

from django.db.models import Q

from incidents.models import Incident
from pilots.models import Repository


def lock(repository_ids: Iterable[int]) -> None:
    """Serialise writes to these repositories' incidents, until the transaction ends."""
    repositories = Repository.objects.filter(pk__in=repository_ids).order_by("pk")
    list(repositories.select_for_update(no_key=True).values_list("pk"))


def candidates(repository: Repository, culprits: Iterable[int], fix: int | None) -> list[Incident]:
    """The incidents with one of these culprits or this fix: newest first, then removed ones."""
    named = Q(culprit_pr__in=culprits) | (Q(fix_pr=fix) if fix else Q())
    found = Incident.objects.filter(named, repository=repository)
    return sorted(found, key=lambda row: bool(row.removed_at))


def same_incident(
    report: Incident, stored: Collection[Incident], *, timed: bool
) -> Incident | None:
    """Find the stored row that is the same incident as `report`, if any.

    Match on the fix, unless the culprits differ. If either has no fix, match on the culprit, and
    on the time too if the report is `timed`, since one pull request can cause two incidents.
    """
    culprit, fix = report.culprit_pr, report.fix_pr
    same_fix = [row for row in stored if fix and row.fix_pr == fix]
    same_culprit = [
        row
        for row in stored
        if row.culprit_pr == culprit
        and (row.occurred_at == report.occurred_at if timed else not row.removed_at)
    ]
    best_first = [
        *(row for row in same_fix if row.culprit_pr == culprit),
        *(row for row in same_fix if not row.culprit_pr or not culprit),
        *(row for row in same_culprit if not row.fix_pr and (culprit or not fix)),
        *(row for row in same_culprit if culprit and not fix),
    ]
    return best_first[0] if best_first else None


def merge_into(
    row: Incident, report: Incident, stored: Collection[Incident], *, timed: bool
) -> UUID | None:
    """Fill in `row`'s missing pull request numbers from `report`. The caller saves it.

    If one row has only the fix and another only the culprit, a report with both merges them.
    The result keeps the culprit's row's time and severity. Return the id of that deleted row.
    """
    merged = None
    if not row.culprit_pr and report.culprit_pr:
        unfixed = [other for other in stored if not other.fix_pr and not other.removed_at]
        if twin := same_incident(report, unfixed, timed=timed):
            row.occurred_at, row.severity = twin.occurred_at, twin.severity or row.severity
            merged = twin.pk
            twin.delete()
    row.fill_from(report)
    return merged
