"""A team's settings: its bot and its working hours."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from graft.console.buttons import job_obstacle
from graft.console.fields import LinesField, NameField
from graft.console.pages import errors_on, page, posted, record, require, url_of
from metrics.models import WorkingHours
from metrics.review_time.working_hours import clear_schedule, runs_under_other_hours, set_schedule
from pilots.card_presets import PRESETS
from pilots.jobs.queue import start_job
from pilots.lib.wording import counted
from pilots.models import CardSource, Installation
from pilots.records.teams import CardSourceRecord
from pilots.sync.sources import EarlierCards, cards_in_doubt, set_source


class CardSourceForm(forms.Form):
    login = NameField(label="Bot account", help_text="Its login, such as review-bot[bot].")
    marker = NameField(help_text="A comment or review by that account with this text is a card.")
    pending_markers = LinesField(
        required=False, help_text="Text that shows the bot is still at work. One to a line."
    )
    unavailable_markers = LinesField(
        required=False, help_text="Text that shows the bot failed or skipped. One to a line."
    )

    def ask_about(self, cards: str) -> None:
        self.fields["earlier"] = forms.ChoiceField(
            label="Stored cards",
            choices=[("", "Choose…"), *EarlierCards.choices],
            error_messages={"required": "Choose, so that two bots' votes are not mixed."},
            help_text=format_html("This team has {}.", cards),
        )


class WorkingHoursForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = WorkingHours
        fields = ["days", "hours", "time_zone", "holidays"]
        widgets = {"holidays": forms.Textarea({"rows": 3})}


def card_source(request: HttpRequest, team: Installation) -> HttpResponse:
    require(request, "pilots.change_cardsource")
    stored = CardSource.objects.filter(installation=team)
    if "clear" in request.POST:
        stored.delete()
        return _done(request, team, "Stopped watching the bot.")
    current = stored.values(*CardSourceForm.base_fields).first()
    preset = PRESETS.get(request.GET.get("preset", ""))
    form = CardSourceForm(posted(request), initial=preset._asdict() if preset else current)
    if form.is_bound and (cards := cards_in_doubt(team, request.POST.get("login", "").strip())):
        form.ask_about(cards)
    if form.is_valid():
        with errors_on(form):
            team.require_enrolled()
            earlier = form.cleaned_data.pop("earlier", None)
            set_source(team, CardSourceRecord(installation=team.pk, **form.cleaned_data), earlier)
            return _bot_named(request, team)
    return page(
        request,
        "card_source",
        f"Name the bot of {team}",
        form=form,
        presets=PRESETS,
        lead="A bot that reports nothing itself is watched on GitHub. Say how to know its cards.",
        submit="Save",
        other={"clear": "Stop watching"} if current else {},
        back=url_of(team),
    )


def working_hours(request: HttpRequest, team: Installation) -> HttpResponse:
    require(request, "metrics.change_workinghours")
    if "clear" in request.POST:
        clear_schedule(team)
        return _hours_changed(request, team, "Cleared the working hours.")
    current = WorkingHours.objects.filter(installation=team).first()
    form = WorkingHoursForm(posted(request), instance=current)
    if form.is_valid():
        with errors_on(form):
            set_schedule(team, form.instance.schedule)
            return _hours_changed(request, team, "Set the working hours.")
    return page(
        request,
        "form",
        f"Working hours of {team}",
        form=form,
        lead="Runs taken from now on show working time beside elapsed time.",
        submit="Save",
        other={"clear": "Clear the hours"} if current else {},
        back=url_of(team),
    )


def _bot_named(request: HttpRequest, team: Installation) -> HttpResponse:
    """Confirm and start a sync. Without one, the pull requests would appear to have no card."""
    response = _done(request, team, "Named the bot.")
    if not job_obstacle(team, "sync"):
        start_job("sync", team.pk)
        messages.success(request, "A sync has started, to read its cards and their votes.")
    return response


def _hours_changed(request: HttpRequest, team: Installation, what: str) -> HttpResponse:
    response = _done(request, team, what)
    if others := runs_under_other_hours(team):
        messages.warning(
            request,
            f"Taken under other hours: {counted(others, 'run')}. "
            "To compare one with a new run, take it again.",
        )
    return response


def _done(request: HttpRequest, team: Installation, what: str) -> HttpResponse:
    record(request, team, what)
    messages.success(request, what)
    return redirect(url_of(team))
