"""Add, edit, remove and delete a team's bots."""

from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from gate.models import Pilot
from graft.console.bot_list import RECENT_DAYS, recently
from graft.console.buttons import why_job_cannot_run
from graft.console.fields import LinesField, NameField, is_id
from graft.console.optimistic_lock import StaleCheck
from graft.console.pages import (
    RowGone,
    errors_as_messages,
    errors_on,
    page,
    posted,
    record,
    require,
    team_changed,
    url_of,
)
from pilots.app_accounts import AppAccount, app_accounts
from pilots.bots import add_app_account, add_bot, delete_bot, leave_out, remove_bot, save_bot
from pilots.card_presets import PRESETS, Preset, preset_keys
from pilots.jobs.queue import start_job
from pilots.lib.errors import UsageError
from pilots.lib.ids import parse_id
from pilots.lib.validation import explain
from pilots.lib.wording import counted, listed
from pilots.models import Bot, Installation, Repository, Spend, Vote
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
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
        help_text="Where it is switched on. None chosen means all the team's.",
    )
    monthly_usd = forms.DecimalField(
        label="USD a month",
        required=False,
        help_text="Prices are optional. They give the comparison its cost for each finding.",
    )
    seat_usd = forms.DecimalField(label="USD a seat a month", required=False)
    seats = forms.IntegerField(required=False)
    review_usd = forms.DecimalField(label="USD a pull request", required=False)
    # Saving brings a removed bot back, so a removal must count as a change by someone else.
    removal = forms.BooleanField(label="Its removal", required=False, widget=forms.HiddenInput)

    def __init__(self, team: Installation, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.team = team
        self.fields["repositories"].queryset = team.repositories.all()  # type: ignore[attr-defined]

    def record(self) -> BotRecord:
        keys = {key: value for key, value in self.cleaned_data.items() if value != ""}
        del keys["removal"]
        keys["repositories"] = [repository.pk for repository in keys["repositories"]]
        try:
            return BotRecord(installation=self.team.pk, **keys)
        except ValidationError as error:
            raise UsageError(explain(error.errors()[0])) from None


class DeleteForm(forms.Form):
    confirm = forms.CharField(max_length=200, widget=forms.TextInput({"autocomplete": "off"}))


class PresetMatch(NamedTuple):
    """How a preset fits the recent comments of the account that it matches best."""

    preset: Preset
    login: str = ""
    matches: int = 0
    comments: int = 0


def bot(request: HttpRequest, team: Installation) -> HttpResponse:
    """Add a bot, or edit the one that `?name=` gives."""
    require(request, "pilots.change_bot")
    stored = _named(request, team) if request.GET.get("name") else None
    if stored and "remove" in request.POST:
        remove_bot(stored)
        name = request.GET["name"]
        kept = " Its cards and votes are kept." if team.bots.filter(name=name).exists() else ""
        return team_changed(request, team, f"Removed the bot {name}.{kept}")
    accounts = app_accounts(team, recently())
    presets = {key: _match(key, accounts, stored) for key in PRESETS}
    initial = BotRecord.of(stored).model_dump(mode="json", exclude_none=True) if stored else {}
    if (key := request.GET.get("preset", "")) in presets:
        initial |= preset_keys(key, presets[key].login) | ({"name": stored.name} if stored else {})
    initial["removal"] = bool(stored and stored.removed_at)
    form = BotForm(team, posted(request), initial=initial)
    if form.is_valid():
        with errors_on(form):
            saved = (
                save_bot(team, form.record(), stored) if stored else add_bot(team, form.record())
            )
            response = _saved(request, team, saved)
            if stored and stored.name != saved.name:
                _rename_in_pilots(request, saved, stored.name)
            return response
    marker = form["marker"].value()
    return page(
        request,
        "bot",
        f"The bot {stored} of {team}" if stored else f"Add a bot to {team}",
        form=form,
        presets=presets,
        chosen=next((each for each in presets.values() if each.preset.marker == marker), None),
        recent_days=RECENT_DAYS,
        lead="It was removed, and its data is kept. Saving brings it back."
        if stored and stored.removed_at
        else "Reviewers vote on a bot’s cards: its summaries of pull requests. "
        "Say which account writes them, and what text marks one.",
        submit="Save",
        other={"remove": "Remove from the team"} if stored and not stored.removed_at else {},
        may_delete=stored and stored.removed_at and request.user.has_perm("pilots.delete_bot"),
        back=url_of(team),
    )


@require_POST
def add_account(request: HttpRequest, team: Installation) -> HttpResponse:
    require(request, "pilots.change_bot")
    with errors_as_messages(request):
        added = add_app_account(team, request.POST.get("login", ""), recently())
        response = _saved(request, team, added)
        if names := [repository.full_name for repository in added.repositories.all()]:
            messages.info(request, f"It is switched on where it has commented: {listed(names)}.")
        return response
    return redirect(url_of(team))


@require_POST
def leave_out_repositories(request: HttpRequest, team: Installation) -> HttpResponse:
    require(request, "pilots.change_bot")
    stored = _named(request, team)
    chosen = [parse_id(pk) for pk in request.POST.get("repositories", "").split() if is_id(pk)]
    with errors_as_messages(request):
        leave_out(stored, chosen)
        left = counted(len(chosen), "repository", "repositories")
        response = team_changed(request, team, f"Left {left} out for the bot {stored}.")
        messages.info(request, "If you switch it on in another, add that one on the bot’s page.")
        return response
    return redirect(url_of(team))


def delete_data(request: HttpRequest, team: Installation) -> HttpResponse:
    """Delete a removed bot with all its data, once its name has been typed."""
    require(request, "pilots.delete_bot")
    stored = _named(request, team)
    if not stored.removed_at:
        messages.error(request, f"Remove the bot {stored} from the team before you delete it.")
        return redirect(url_of(team))
    form = DeleteForm(posted(request))
    form.fields["confirm"].label = f"To confirm, type its name: {stored}"
    if form.is_valid():
        if form.cleaned_data["confirm"].lower() == stored.name:
            delete_bot(stored)
            return team_changed(request, team, f"Deleted the bot {stored} and its data.")
        form.add_error("confirm", "That is not its name.")
    doomed = {
        "Cards": stored.cards.count(),
        "Votes": Vote.objects.filter(card__bot=stored).count(),
        "Findings": stored.findings.count(),
        "Model calls": Spend.objects.filter(bot=stored).count(),
    }
    return page(
        request,
        "form",
        f"Delete the bot {stored} of {team}",
        form=form,
        lead="This deletes its data and its tokens for good. Saved reports stay.",
        facts={name: f"{count:,}" for name, count in doomed.items()},
        submit="Delete for good",
        danger=True,
        back=url_of(team),
    )


def _named(request: HttpRequest, team: Installation) -> Bot:
    name = request.GET.get("name", "")
    if not (found := name.isprintable() and team.bots.filter(name=name).first()):
        raise RowGone("that bot is no longer there", url_of(team))
    return found


def _match(key: str, accounts: list[AppAccount], stored: Bot | None) -> PresetMatch:
    preset = PRESETS[key]
    usual = preset.login or (stored.login if stored else "")
    found = [
        PresetMatch(preset, each.login, each.matches.get(key, 0), each.comments)
        for each in accounts
        if key in each.matches or each.login == usual
    ]
    return max(found, key=lambda each: each.matches, default=PresetMatch(preset, usual))


def _rename_in_pilots(request: HttpRequest, renamed: Bot, old: str) -> None:
    """A pilot takes the new name once none of its teams has a bot of the old one."""
    for pilot in Pilot.objects.filter(teams=renamed.installation, bot=old):
        if Bot.objects.filter(installation__in=pilot.teams.all(), name=old).exists():
            messages.warning(
                request,
                f"The pilot {pilot} judges {old}, so it leaves this team out "
                "until you rename the bot on its other teams too.",
            )
        else:
            Pilot.objects.filter(pk=pilot.pk).update(bot=renamed.name)
            record(request, pilot, "Its bot was renamed.")
            messages.info(request, f"The pilot {pilot} now judges {renamed}.")


def _saved(request: HttpRequest, team: Installation, saved: Bot) -> HttpResponse:
    """Confirm and start a sync. Without one, the pull requests would appear to have no card."""
    response = team_changed(request, team, f"Saved the bot {saved}.")
    if saved.login and not why_job_cannot_run(team, "sync"):
        start_job("sync", team.pk)
        messages.success(request, "A sync has started, to read its cards and their votes.")
    return response
