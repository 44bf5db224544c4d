"""Reports kept as the record of a decision."""

from django.db import transaction

import gate.markdown.report  # noqa: F401  (registers all of the wording to keep)
from gate.document import REPORT_WORDING, Report
from gate.models import SavedReport
from gate.report import build_report
from gate.scope import Scope, reportable_teams
from gate.upgrades import REPORT_UPGRADES, upgrade
from pilots.models import Installation


def save_report(scope: Scope, *, saved_by: str, note: str = "") -> SavedReport:
    report = build_report(scope)
    document, wording = report.model_dump(mode="json"), REPORT_WORDING.of(report)
    ids = [team.pk for team in scope.teams]
    with transaction.atomic():
        # Lock the teams and check them again: a purge that began meanwhile would miss this row.
        list(Installation.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
        teams = reportable_teams(ids)
        saved = SavedReport.objects.create(
            document=document,
            wording=wording,
            version=len(REPORT_UPGRADES),
            saved_by=saved_by,
            note=note,
        )
        saved.teams.set(teams)
    return saved


def open_report(saved: SavedReport) -> Report:
    document = upgrade(saved.document, saved.version, REPORT_UPGRADES)
    return Report.model_validate(document | {"savedWording": saved.wording})
