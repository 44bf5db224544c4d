"""Reports kept as the record of a decision, and the removal of a purged team from them."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction

import gate.markdown.report  # noqa: F401  (registers all of the wording to keep)
from gate.document import REPORT_WORDING, Report
from gate.models import SavedComparison, SavedReport
from gate.report import build_report
from gate.saved.upgrades import REPORT_UPGRADES, upgrade
from gate.scope import Scope, reportable_teams
from pilots.models import Installation
from pilots.purge.notes import name_pattern

REDACTED = "[purged]"


def save_report(scope: Scope, *, saved_by: str, note: str = "") -> SavedReport:
    saved = unsaved_report(build_report(scope))
    saved.saved_by, saved.note = saved_by, note
    store_for_teams(saved, scope.teams)
    return saved


def unsaved_report(report: Report) -> SavedReport:
    return SavedReport(
        document=report.model_dump(mode="json"),
        wording=REPORT_WORDING.of(report),
        version=len(REPORT_UPGRADES),
    )


@transaction.atomic
def store_for_teams(saved: SavedReport | SavedComparison, teams: Iterable[Installation]) -> None:
    ids = [team.pk for team in teams]
    # Lock the teams and check them again: a purge that began meanwhile would miss this row.
    list(Installation.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
    saved.save()
    saved.teams.set(reportable_teams(ids))


def redact_names(saved: SavedReport | SavedComparison, team_name: re.Pattern[str]) -> None:
    """Redact a purged team from who saved or withdrew it: a token's name may include the team's."""
    saved.saved_by = team_name.sub(REDACTED, saved.saved_by)[:300]
    saved.withdrawn_by = team_name.sub(REDACTED, saved.withdrawn_by)[:300]


def open_report(saved: SavedReport) -> Report:
    document = upgrade(saved.document, saved.version, REPORT_UPGRADES)
    return Report.model_validate(document | {"savedWording": saved.wording})


def trim_report(saved: SavedReport, team: Installation) -> None:
    """Remove a purged team's rows and name from a report. The totals stay."""
    removed: list[Any] = []
    name = name_pattern(team)
    saved.document = _without(team.pk, saved.document, removed)
    saved.document["teamsPurged"] += 1
    if pilot := saved.document["pilot"]:
        saved.document["pilot"] = name.sub(REDACTED, pilot)
    redact_names(saved, name)
    saved.wording = _wording_without(removed, saved.wording)
    saved.save(update_fields=["document", "wording", "saved_by", "withdrawn_by"])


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
