"""Reports and comparisons kept as the record of a decision."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import Http404, HttpRequest, HttpResponse

from gate.compare.page import page_view
from gate.models import SavedComparison, SavedReport
from gate.saved.comparisons import open_comparison
from gate.saved.details import SaveDetails
from gate.saved.reports import open_report
from graft.console import tags
from graft.console.admin.base import OwnPageAdmin
from graft.console.pages import page
from graft.console.report import ReportView
from graft.console.views.compare import comparison_file
from graft.console.views.gate import report_file
from graft.console.views.saving import Saved, withdraw_page
from pilots.lib.wording import listed


class SavedAdmin(OwnPageAdmin):
    about = "Each is the record of a decision. One can be withdrawn, but not edited or deleted."
    file_stem: str
    extensions: tuple[str, ...]

    def file(self, saved: Any, extension: str) -> HttpResponse:
        raise NotImplementedError

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {
            f"<object_id>/{self.file_stem}.<extension>": self.download,
            "<object_id>/withdraw/": self.withdraw,
        }

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).prefetch_related("teams")

    @admin.display(description="teams")
    def team_names(self, saved: Saved) -> str:
        return listed([str(team) for team in saved.teams.all()])

    def download(self, request: HttpRequest, object_id: str, extension: str) -> HttpResponse:
        saved = self.row(request, object_id)
        if extension not in self.extensions:
            raise Http404
        return self.file(saved, extension)

    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return withdraw_page(request, self.row(request, object_id))


@admin.register(SavedReport)
class SavedReportAdmin(SavedAdmin):
    when_empty = "No report is saved yet. Open the gate, and choose “Save report”."
    list_display = ["saved_at", "verdict", "subject", "team_names", "note", "saved_by"]
    file_stem, extensions = "report", ("md", "json")

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedReport]:
        rows: QuerySet[SavedReport] = super().get_queryset(request)
        heading = {key: KT(f"document__{key}") for key in ("verdict", "pilot", "bot")}
        return rows.defer("document", "wording").annotate(**heading)

    def verdict(self, saved: Any) -> str:
        if saved.withdrawn_at:
            return tags.badge("idle", f"Withdrawn: {tags.words(saved.verdict)}")
        return tags.badge(tags.tone(saved.verdict), tags.words(saved.verdict))

    @admin.display(description="pilot and bot")
    def subject(self, saved: Any) -> str:
        # SQLite returns JSON's null as the text "null".
        return ", ".join(name for name in (saved.pilot, saved.bot) if name not in (None, "null"))

    def show(self, request: HttpRequest, row: SavedReport) -> HttpResponse:
        view = ReportView(open_report(row))
        return page(
            request, "saved_report", view.report.pilot or "Gate report", saved=row, view=view
        )

    def file(self, saved: SavedReport, extension: str) -> HttpResponse:
        return report_file(open_report(saved), extension, SaveDetails.of(saved))


@admin.register(SavedComparison)
class SavedComparisonAdmin(SavedAdmin):
    when_empty = "No comparison is saved yet. Open Compare, and choose “Save comparison”."
    list_display = ["saved_at", "answer", "team_names", "note", "saved_by"]
    file_stem, extensions = "compare", ("html", "md", "json")

    def answer(self, saved: SavedComparison) -> str:
        return f"{'Withdrawn: ' if saved.withdrawn_at else ''}{saved.wording['answer'][0]}"

    def show(self, request: HttpRequest, row: SavedComparison) -> HttpResponse:
        view = page_view(open_comparison(row))
        return page(request, "saved_comparison", "Saved comparison", saved=row, view=view)

    def file(self, saved: SavedComparison, extension: str) -> HttpResponse:
        return comparison_file(open_comparison(saved), extension, SaveDetails.of(saved))
