"""Remove a purged team from shared rows, and delete those that have no team left."""

from typing import Any

from django.db.models import Q, QuerySet

from gate.audit.models import Audit
from gate.models import AllowList, Pilot, SavedComparison, SavedReport
from gate.saved.comparisons import trim_comparison
from gate.saved.reports import REDACTED, redact_names
from pilots.models import Installation
from pilots.purge.notes import name_pattern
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


def _trim_reports(team: Installation) -> int:
    reports = SavedReport.objects.filter(teams=team)
    count, name = reports.count(), name_pattern(team)
    for saved in reports.order_by("pk").iterator(100):
        removed: list[Any] = []
        saved.document = _without(team.pk, saved.document, removed)
        saved.document["teamsPurged"] += 1
        if pilot := saved.document["pilot"]:
            saved.document["pilot"] = name.sub(REDACTED, pilot)
        redact_names(saved, name)
        saved.wording = _wording_without(removed, saved.wording)
        saved.save(update_fields=["document", "wording", "saved_by", "withdrawn_by"])
    team.saved_reports.clear()
    return count


def _trim_comparisons(team: Installation) -> int:
    count = team.saved_comparisons.count()
    for saved in team.saved_comparisons.order_by("pk").iterator(100):
        trim_comparison(saved, team)
    team.saved_comparisons.clear()
    return count


def _without(installation: int, value: Any, removed: list[Any]) -> Any:
    """A copy without the list items about this team, which are appended to `removed`."""
    if isinstance(value, dict):
        return {key: _without(installation, item, removed) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    kept = []
    for item in value:
        if isinstance(item, dict) and item.get("installation") == installation:
            removed.append(item)
        else:
            kept.append(_without(installation, item, removed))
    return kept


def _wording_without(removed: list[Any], wording: dict[str, Any]) -> dict[str, Any]:
    """Drop the sentences that quote a removed item, and the Markdown, which is rendered anew."""
    messages = [item["message"] for item in removed if "message" in item]
    return {
        key: [line for line in text if not any(message in line for message in messages)]
        if isinstance(text, list)
        else text
        for key, text in wording.items()
        if key != "markdown"
    }


register(PurgeStep("audits", _delete_own_audits, ("gate.Audit",)))
register(PurgeStep("pilots_and_allow_lists", _leave_pilots, ("gate.Pilot", "gate.AllowList")))
register(
    PurgeStep(
        "saved_reports",
        lambda team: _delete_unshared(SavedReport, team),
        ("gate.SavedReport",),
        trim=_trim_reports,
        notes_on=SavedReport,
    )
)
register(
    PurgeStep(
        "saved_comparisons",
        lambda team: _delete_unshared(SavedComparison, team),
        ("gate.SavedComparison",),
        trim=_trim_comparisons,
        notes_on=SavedComparison,
    )
)
