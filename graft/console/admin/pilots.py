"""Pilots: a saved set of teams, start date and allow-list for gate reports."""

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from gate.bot_on_trial import bots_named
from gate.models import AllowList, Pilot
from gate.scope import reportable_teams
from graft.console.admin.base import ConsoleAdmin
from graft.console.fields import BotField, DayField, ManyRows, NameField, OneRow
from graft.console.pages import errors_on
from pilots.lib.wording import listed
from pilots.models import Bot, Installation


class PilotForm(forms.ModelForm):  # type: ignore[type-arg]
    name = NameField(help_text="Commands and the API take this name too.")
    teams = ManyRows(
        Installation.objects.all(),
        (Pilot, "teams"),
        help_text="A PASS needs two teams. See “Count as a team” if there is only one.",
    )
    bot = BotField()
    since = DayField(label="Start date", help_text="Votes count from this day, in UTC.")
    until = DayField(
        label="Up to, not including",
        required=False,
        help_text="The day after its last. From then on, its report's window no longer grows.",
    )
    allow_list = OneRow(
        AllowList.objects.all(),
        (Pilot, "allow_list"),
        label="Allow-list",
        required=False,
        help_text="People whose votes count even if they were not asked to review.",
    )

    def clean(self) -> None:
        super().clean()
        teams = self.cleaned_data.get("teams", ())
        with errors_on(self, "teams"):
            reportable_teams([team.pk for team in teams])
        if teams and (name := self.cleaned_data.get("bot", "").lower()):
            with errors_on(self, "bot"):
                bots_named(name, list(Bot.objects.filter(installation__in=teams)))
                self.cleaned_data["bot"] = name


@admin.register(Pilot)
class PilotAdmin(ConsoleAdmin):
    about = "A pilot names the teams, the start date and the allow-list of a gate report."
    when_empty = "No pilot yet. Add one, and Home will show where it stands."
    form = PilotForm
    fields = ["name", "teams", "bot", "since", "until", "allow_list", "team_by"]
    list_display = ["name", "team_names", "bot", "since", "until", "allow_list", "report"]
    list_select_related = ["allow_list"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Pilot]:
        return super().get_queryset(request).prefetch_related("teams")

    @admin.display(description="teams")
    def team_names(self, pilot: Pilot) -> str:
        return listed([team.account for team in pilot.teams.all()])

    def report(self, pilot: Pilot) -> str:
        url = reverse("admin:gate", query={"pilot": pilot.name})
        return format_html('<a href="{}">Gate report</a>', url)
