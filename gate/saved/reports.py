"""Save and reopen reports, as the record of a decision."""

import re
from collections.abc import Iterable

from django.db import transaction

import gate.markdown.report  # noqa: F401  (registers all of the wording to keep)
from gate.document import REPORT_WORDING, Report
from gate.models import SavedComparison, SavedReport
from gate.report import build_report
from gate.saved.upgrades import REPORT_UPGRADES, upgrade
from gate.scope import Scope, reportable_teams
from pilots.models import Installation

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
