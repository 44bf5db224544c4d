"""Reports kept as the record of a decision."""

from django.db import transaction

from gate.document import Report
from gate.models import SavedReport
from gate.report import build_report
from gate.scope import Scope, reportable_teams
from pilots.models import Installation


def save_report(scope: Scope, *, saved_by: str, note: str = "") -> SavedReport:
    document = build_report(scope).model_dump(mode="json")
    ids = [team.pk for team in scope.teams]
    with transaction.atomic():
        # A purge that began while the report was built would not know to come back for it.
        list(Installation.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
        teams = reportable_teams(ids)
        saved = SavedReport.objects.create(document=document, saved_by=saved_by, note=note)
        saved.teams.set(teams)
    return saved


def open_report(saved: SavedReport) -> Report:
    return Report.model_validate(saved.document)
