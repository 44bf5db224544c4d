"""Pilots, the reports saved of them, and the prices of the bot's models."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.db.models.fields.json import KT
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html

from gate.models import AllowList, Pilot, SavedReport
from gate.saved import open_report
from gate.scope import reportable_teams
from graft.console import tags
from graft.console.admin.base import ConsoleAdmin, OwnPageAdmin
from graft.console.fields import DayField, ManyRows, NameField, OneRow
from graft.console.pages import errors_on, page
from graft.console.report import ReportView
from graft.console.views.gate import report_file
from pilots.doctor.wording import listed
from pilots.models import Installation, ModelPrice


class PilotForm(forms.ModelForm):  # type: ignore[type-arg]
    name = NameField(help_text="Commands and the API take this name too.")
    teams = ManyRows(
        Installation.objects.all(),
        (Pilot, "teams"),
        help_text="A PASS takes two teams. See “Count as a team” if there is only one.",
    )
    since = DayField(label="Start date", help_text="Votes count from this day, in UTC.")
    allow_list = OneRow(
        AllowList.objects.all(),
        (Pilot, "allow_list"),
        label="Allow-list",
        required=False,
        help_text="People whose votes count although they were not asked to review.",
    )

    def clean(self) -> None:
        super().clean()
        with errors_on(self, "teams"):
            reportable_teams([team.pk for team in self.cleaned_data.get("teams", ())])


@admin.register(Pilot)
class PilotAdmin(ConsoleAdmin):
    about = "A pilot names the teams, the start date and the allow-list of a gate report."
    when_empty = "No pilot yet. Add one, and Home will show where it stands."
    form = PilotForm
    fields = ["name", "teams", "since", "allow_list", "team_by"]
    list_display = ["name", "team_names", "since", "allow_list", "team_by", "report"]
    list_select_related = ["allow_list"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pilot]:
        return super().get_queryset(request).prefetch_related("teams")

    @admin.display(description="teams")
    def team_names(self, pilot: Pilot) -> str:
        return listed([team.account for team in pilot.teams.all()])

    def report(self, pilot: Pilot) -> str:
        url = reverse("admin:gate", query={"pilot": pilot.name})
        return format_html('<a href="{}">Gate report</a>', url)


@admin.register(SavedReport)
class SavedReportAdmin(OwnPageAdmin):
    about = "Each is the record of a decision. Nobody can edit or delete one."
    when_empty = "No report is saved yet. Open the gate, and choose “Save report”."
    list_display = ["saved_at", "verdict", "pilot", "team_names", "note", "saved_by"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"<object_id>/report.<extension>": self.download}

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedReport]:
        rows: QuerySet[SavedReport] = super().get_queryset(request).prefetch_related("teams")
        heading = {"verdict": KT("document__verdict"), "pilot": KT("document__pilot")}
        return rows.defer("document").annotate(**heading)

    def verdict(self, saved: Any) -> str:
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
        return report_file(open_report(saved), extension)


@admin.register(ModelPrice)
class ModelPriceAdmin(ConsoleAdmin):
    about = (
        "They price the calls that arrive with no cost. An edit leaves stored calls as they are."
    )
    when_empty = "No price yet. Calls that arrive with no cost are left out of a report’s total."
    list_display = ["model", "input_price", "output_price"]
    search_fields = ["model"]

    @admin.display(description="a million input tokens", ordering="input_usd")
    def input_price(self, price: ModelPrice) -> str:
        return tags.usd(price.input_usd)

    @admin.display(description="a million output tokens", ordering="output_usd")
    def output_price(self, price: ModelPrice) -> str:
        return tags.usd(price.output_usd)
