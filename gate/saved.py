"""Reports kept as the record of a decision."""

from django.db import transaction

from gate.document import Report
from gate.models import SavedReport
from gate.report import build_report
from gate.scope import Scope, reportable_teams
from gate.upgrades import REPORT_UPGRADES, upgrade
from pilots.models import Installation


def save_report(scope: Scope, *, saved_by: str, note: str = "") -> SavedReport:
    document = build_report(scope).model_dump(mode="json")
    ids = [team.pk for team in scope.teams]
    with transaction.atomic():
        # Lock the teams and check them again: a purge that began meanwhile would miss this row.
        list(Installation.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
        teams = reportable_teams(ids)
        saved = SavedReport.objects.create(
            document=document, version=len(REPORT_UPGRADES), saved_by=saved_by, note=note
        )
        saved.teams.set(teams)
    return saved


def open_report(saved: SavedReport) -> Report:
    return Report.model_validate(upgrade(saved.document, saved.version, REPORT_UPGRADES))
