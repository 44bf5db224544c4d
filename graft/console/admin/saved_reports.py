"""Reports kept as the record of a decision."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import Http404, HttpRequest, HttpResponse

from gate.models import SavedReport
from gate.saved import open_report
from gate.seal import Seal
from graft.console import tags
from graft.console.admin.base import OwnPageAdmin
from graft.console.pages import page
from graft.console.report import ReportView
from graft.console.views.gate import report_file
from graft.console.views.saving import withdraw_page
from pilots.doctor.wording import listed


@admin.register(SavedReport)
class SavedReportAdmin(OwnPageAdmin):
    about = "Each is the record of a decision. One can be withdrawn, but not edited or deleted."
    when_empty = "No report is saved yet. Open the gate, and choose “Save report”."
    list_display = ["saved_at", "verdict", "pilot", "team_names", "note", "saved_by"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {
            "<object_id>/report.<extension>": self.download,
            "<object_id>/withdraw/": self.withdraw,
        }

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedReport]:
        rows: QuerySet[SavedReport] = super().get_queryset(request).prefetch_related("teams")
        heading = {"verdict": KT("document__verdict"), "pilot": KT("document__pilot")}
        return rows.defer("document", "wording").annotate(**heading)

    def verdict(self, saved: Any) -> str:
        if saved.withdrawn_at:
            return tags.badge("idle", f"Withdrawn: {tags.words(saved.verdict)}")
        return tags.badge(tags.tone(saved.verdict), tags.words(saved.verdict))

    def pilot(self, saved: Any) -> str | None:
        # SQLite spells out JSON's null.
        return None if saved.pilot == "null" else saved.pilot

    @admin.display(description="teams")
    def team_names(self, saved: SavedReport) -> str:
        return listed([str(team) for team in saved.teams.all()])

    def show(self, request: HttpRequest, row: SavedReport) -> HttpResponse:
        view = ReportView(open_report(row))
        return page(
            request, "saved_report", view.report.pilot or "Gate report", saved=row, view=view
        )

    def download(self, request: HttpRequest, object_id: str, extension: str) -> HttpResponse:
        saved = self.row(request, object_id)
        if extension not in ("md", "json"):
            raise Http404
        return report_file(open_report(saved), extension, Seal.of(saved))

    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return withdraw_page(request, self.row(request, object_id))
