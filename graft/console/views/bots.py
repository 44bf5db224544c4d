"""Add, edit and remove a team's bots."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from pydantic import ValidationError

from graft.console.buttons import job_obstacle
from graft.console.fields import LinesField, NameField
from graft.console.pages import errors_on, page, posted, require, url_of
from graft.console.stale import StaleCheck
from graft.console.views.team_settings import confirm
from pilots.bots import remove_bot, save_bot
from pilots.card_presets import PRESETS, bot_name
from pilots.jobs.queue import start_job
from pilots.lib.errors import UsageError
from pilots.lib.validation import explain
from pilots.models import Bot, Installation, Repository
from pilots.records.bots import BotRecord


class BotForm(StaleCheck, forms.Form):
    name = NameField(help_text="Such as coderabbit. The same name on two teams is the same tool.")
    login = NameField(
        label="Bot account",
        required=False,
        help_text="Its login, such as review-bot[bot]. Empty if it only reports its own cards.",
    )
    marker = NameField(
        required=False, help_text="A comment or review by that account with this text is a card."
    )
    pending_markers = LinesField(
        required=False, help_text="Text that shows the bot is still at work. One to a line."
    )
    unavailable_markers = LinesField(
        required=False, help_text="Text that shows the bot failed or skipped. One to a line."
    )
    repositories = forms.ModelMultipleChoiceField(
        Repository.objects.none(),
        required=False,
        help_text="Where it is switched on. None chosen means all the team's.",
    )
    monthly_usd = forms.DecimalField(label="USD a month", required=False)
    seat_usd = forms.DecimalField(label="USD a seat a month", required=False)
    seats = forms.IntegerField(required=False)
    review_usd = forms.DecimalField(label="USD a pull request", required=False)

    def __init__(self, team: Installation, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.team = team
        self.fields["repositories"].queryset = team.repositories.all()  # type: ignore[attr-defined]

    def record(self) -> BotRecord:
        keys = {key: value for key, value in self.cleaned_data.items() if value != ""}
        keys["repositories"] = [repository.pk for repository in keys["repositories"]]
        try:
            return BotRecord(installation=self.team.pk, **keys)
        except ValidationError as error:
            raise UsageError(explain(error.errors()[0])) from None


def bot(request: HttpRequest, team: Installation) -> HttpResponse:
    """Add a bot, or edit the one that `?name=` gives."""
    name = request.GET.get("name")
    stored = get_object_or_404(team.bots, name=name) if name and name.isprintable() else None
    require(request, "pilots.change_bot")
    if stored and "remove" in request.POST:
        remove_bot(stored)
        return confirm(request, team, f"Removed the bot {name}. Its cards and votes are kept.")
    form = BotForm(team, posted(request), initial=_initial(stored, request.GET.get("preset", "")))
    if form.is_valid():
        with errors_on(form):
            record = form.record()
            if not stored and team.bots.filter(name=record.name).exists():
                raise UsageError(f"this team has a bot named {record.name} already")
            return _saved(request, team, save_bot(team, record, stored))
    return page(
        request,
        "bot",
        f"The bot {stored} of {team}" if stored else f"Add a bot to {team}",
        form=form,
        presets=PRESETS,
        preset=PRESETS.get(request.GET.get("preset", "")),
        lead="A bot that reports nothing itself is watched on GitHub. Say how to know its cards.",
        submit="Save",
        other={"remove": "Remove from the team"} if stored and not stored.removed_at else {},
        back=url_of(team),
    )


def _initial(stored: Bot | None, preset: str) -> dict[str, Any]:
    current = BotRecord.of(stored).model_dump(exclude_none=True) if stored else {}
    if preset not in PRESETS:
        return current
    login = PRESETS[preset].login
    filled = {"name": bot_name(login) if login else preset} | current | PRESETS[preset]._asdict()
    return filled | {"login": login or current.get("login")}


def _saved(request: HttpRequest, team: Installation, saved: Bot) -> HttpResponse:
    """Confirm and start a sync. Without one, the pull requests would appear to have no card."""
    response = confirm(request, team, f"Saved the bot {saved}.")
    if saved.login and not job_obstacle(team, "sync"):
        start_job("sync", team.pk)
        messages.success(request, "A sync has started, to read its cards and their votes.")
    return response
