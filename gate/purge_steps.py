"""Remove a purged team from shared rows, and delete those that have no team left."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet

from gate.audit.models import Audit
from gate.models import AllowList, Pilot, SavedComparison, SavedReport
from gate.saved.comparisons import trim_comparison
from gate.saved.reports import trim_report
from pilots.models import Installation
from pilots.purge.steps import PurgeStep, register


def _others(team: Installation) -> QuerySet[Installation]:
    return Installation.objects.exclude(pk=team.pk)


def _own_lists(team: Installation) -> QuerySet[AllowList]:
    used = AllowList.objects.filter(Q(entries__installation=team) | Q(pilots__teams=team))
    return (
        AllowList.objects.filter(pk__in=used)
        .exclude(entries__installation__in=_others(team))
        .exclude(pilots__teams__in=_others(team))
    )


def _delete_unshared(model: type[Pilot | SavedReport | SavedComparison], team: Installation) -> int:
    rows = model.objects.filter(pk__in=model.objects.filter(teams=team).values("pk"))
    # Lock them, or two teams purged at once would each leave a shared row to the other.
    list(rows.select_for_update().order_by("pk").values_list("pk"))
    return rows.exclude(teams__in=_others(team)).delete()[1].get(model._meta.label, 0)


def _leave_pilots(team: Installation) -> int:
    list(Pilot.objects.select_for_update().filter(pk__in=team.pilots.all()).order_by("pk"))
    lists = list(_own_lists(team).values_list("pk", flat=True))
    pilots = _delete_unshared(Pilot, team)
    team.pilots.clear()
    AllowList.objects.filter(pk__in=lists).delete()
    return pilots + len(lists)


def _delete_own_audits(team: Installation) -> int:
    """Delete the audits of this team alone. Its part of a shared one goes by cascade."""
    return Audit.objects.of_no_other_team(team.pk).delete()[1].get("gate.Audit", 0)


def _saved_step(
    name: str, model: type[SavedReport | SavedComparison], trim: Callable[[Any, Installation], None]
) -> PurgeStep:
    """The step for one kind of saved result. `name` is also the team's relation to those rows."""

    def trim_shared(team: Installation) -> int:
        rows = getattr(team, name)
        count: int = rows.count()
        for saved in rows.order_by("pk").iterator(100):
            trim(saved, team)
        rows.clear()
        return count

    delete = partial(_delete_unshared, model)
    return PurgeStep(name, delete, (model._meta.label,), trim=trim_shared, notes_on=model)


register(PurgeStep("audits", _delete_own_audits, ("gate.Audit",)))
register(PurgeStep("pilots_and_allow_lists", _leave_pilots, ("gate.Pilot", "gate.AllowList")))
register(_saved_step("saved_reports", SavedReport, trim_report))
register(_saved_step("saved_comparisons", SavedComparison, trim_comparison))
