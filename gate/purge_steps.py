"""Remove a purged team from shared rows, and delete those that have no team left."""

from typing import Any

from django.db.models import Q, QuerySet

from gate.models import AllowList, Pilot, SavedReport
from pilots.models import Installation
from pilots.purge.steps import PurgeStep, register


def _others(team: Installation) -> QuerySet[Installation]:
    return Installation.objects.exclude(pk=team.pk)


def _own_pilots(team: Installation) -> QuerySet[Pilot]:
    return Pilot.objects.filter(teams=team).exclude(teams__in=_others(team))


def _own_lists(team: Installation) -> QuerySet[AllowList]:
    used = AllowList.objects.filter(Q(entries__installation=team) | Q(pilots__teams=team))
    return (
        AllowList.objects.filter(pk__in=used)
        .exclude(entries__installation__in=_others(team))
        .exclude(pilots__teams__in=_others(team))
    )


def _leave_pilots(team: Installation) -> int:
    # Lock them, or two teams purged at once would each leave a shared pilot to the other.
    list(Pilot.objects.select_for_update().filter(pk__in=team.pilots.all()).order_by("pk"))
    lists = list(_own_lists(team).values_list("pk", flat=True))
    count = len(lists) + _own_pilots(team).count()
    _own_pilots(team).delete()
    team.pilots.clear()
    AllowList.objects.filter(pk__in=lists).delete()
    return count


def _leave_reports(team: Installation) -> int:
    count = team.saved_reports.count()
    reports = SavedReport.objects.select_for_update().filter(pk__in=team.saved_reports.all())
    for saved in reports.order_by("pk").iterator(100):
        saved.document = _without(team.pk, saved.document)
        saved.document["teamsPurged"] += 1
        saved.wording.pop("markdown", None)  # It names the team, so it is rendered anew.
        saved.save(update_fields=["document", "wording"])
    reports.exclude(teams__in=_others(team)).delete()
    team.saved_reports.clear()
    return count


def _without(installation: int, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without(installation, item) for key, item in value.items()}
    if isinstance(value, list):
        return [
            _without(installation, item)
            for item in value
            if not (isinstance(item, dict) and item.get("installation") == installation)
        ]
    return value


register(PurgeStep("pilots_and_allow_lists", _leave_pilots, ("gate.Pilot", "gate.AllowList")))
register(PurgeStep("saved_reports", _leave_reports, ("gate.SavedReport",)))
