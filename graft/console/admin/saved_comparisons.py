"""Comparisons kept as the record of a decision."""

from collections.abc import Callable

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse

from gate.compare.page import page_view
from gate.compare.saved import open_comparison
from gate.models import SavedComparison
from gate.seal import Seal
from graft.console.admin.base import OwnPageAdmin
from graft.console.pages import page
from graft.console.views.compare import EXTENSIONS, comparison_file
from graft.console.views.saving import withdraw_page
from pilots.doctor.wording import listed


@admin.register(SavedComparison)
class SavedComparisonAdmin(OwnPageAdmin):
    about = "Each is the record of a decision. One can be withdrawn, but not edited or deleted."
    when_empty = "No comparison is saved yet. Open Compare, and choose “Save comparison”."
    list_display = ["saved_at", "answer", "team_names", "note", "saved_by"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {
            "<object_id>/compare.<extension>": self.download,
            "<object_id>/withdraw/": self.withdraw,
        }

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedComparison]:
        return super().get_queryset(request).prefetch_related("teams")

    def answer(self, saved: SavedComparison) -> str:
        return f"{'Withdrawn: ' if saved.withdrawn_at else ''}{saved.wording['answer'][0]}"

    @admin.display(description="teams")
    def team_names(self, saved: SavedComparison) -> str:
        return listed([str(team) for team in saved.teams.all()])

    def show(self, request: HttpRequest, row: SavedComparison) -> HttpResponse:
        view = page_view(open_comparison(row))
        return page(request, "saved_comparison", "Saved comparison", saved=row, view=view)

    def download(self, request: HttpRequest, object_id: str, extension: str) -> HttpResponse:
        saved = self.row(request, object_id)
        if extension not in EXTENSIONS:
            raise Http404
        return comparison_file(open_comparison(saved), extension, Seal.of(saved))

    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        return withdraw_page(request, self.row(request, object_id))
