"""Show, download and save the comparison of bots."""

from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from gate.compare.answer import answer
from gate.compare.document import BotComparison
from gate.compare.markdown import render_markdown
from gate.compare.memo import audit_answer
from gate.compare.page import page_view, render_page
from gate.compare.scope import CompareScope, resolve_compare_scope
from gate.compare.stored import compare_stored
from gate.models import Pilot
from gate.saved.comparisons import unsaved_comparison
from gate.saved.details import SaveDetails, result_text
from graft.console.fields import DayField, ManyRows, query_of
from graft.console.pages import attachment, compare_url, errors_on, page, require
from graft.console.views.saving import save_page
from pilots.lib.window import today
from pilots.lib.wording import listed
from pilots.models import Bot, Installation, Repository

MAX_SHORTCUTS = 8
USUAL_WINDOW = timedelta(days=60)
"""Within the reach of a first sync, so that a team's shortcut needs no further reading."""


class _NamesInput(forms.TextInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> str:
        """Accept a repeated parameter, as the API does, as well as a list that was typed."""
        return ", ".join(data.getlist(name))


class CompareForm(forms.Form):
    installation = ManyRows(Installation.objects.all(), (Pilot, "teams"), label="Teams")
    since = DayField(label="Opened from")
    until = DayField(label="Up to, not including", required=False)
    bot = forms.CharField(
        label="Bots",
        required=False,
        max_length=2000,
        widget=_NamesInput,
        help_text="Names, with commas. Empty means all.",
    )
    repository = ManyRows(
        Repository.objects.all(),
        (Bot, "repositories"),
        label="Repositories",
        required=False,
        help_text="Empty means all.",
    )

    scope: CompareScope

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if not self.errors:
            with errors_on(self):
                self.scope = resolve_compare_scope(
                    installations=[team.pk for team in chosen["installation"]],
                    since=chosen["since"],
                    until=chosen["until"],
                    bots=chosen["bot"].replace(",", " ").split(),
                    repositories=[each.full_name for each in chosen["repository"]],
                )
        return chosen

    def pinned(self) -> QueryDict:
        """Return the query with an explicit end, so that a link keeps its window on later days."""
        query = query_of(self)
        query["until"] = str(self.scope.window.until)
        return query


def show(request: HttpRequest) -> HttpResponse:
    require(request, "pilots.view_finding")
    shortcuts = _shortcuts()
    if shortcuts and not request.GET:
        return redirect(shortcuts[0][1])
    form = CompareForm(request.GET or None)
    shown = partial(page, request, "compare", "Compare bots", form=form, shortcuts=shortcuts)
    if not form.is_valid():
        return shown()
    query, comparison = form.pinned(), compare_stored(form.scope)
    return shown(
        view=page_view(comparison, partial(_findings_url, query)),
        scope=form.scope,
        scope_query=query,
        unread=_teams_not_read(form.scope, comparison),
    )


def download(request: HttpRequest, extension: str) -> HttpResponse:
    require(request, "pilots.view_finding")
    form = CompareForm(request.GET)
    if not form.is_valid():
        return redirect(back_url(request))
    return comparison_file(compare_stored(form.scope), extension)


def save(request: HttpRequest) -> HttpResponse:
    require(request, "pilots.view_finding", "gate.add_savedcomparison")
    choices = CompareForm(request.GET)
    if not choices.is_valid():
        return redirect(back_url(request))
    scope, comparison = choices.scope, compare_stored(choices.scope)
    facts = {
        "Answer": " ".join([*answer(comparison), audit_answer(comparison)]).strip(),
        "Findings": ", ".join(f"{bot.name} {bot.findings:,}" for bot in comparison.bots) or "None",
        "Teams": ", ".join(map(str, scope.teams)),
        "Repositories": listed([each.full_name for each in scope.repositories]),
        "Opened from": scope.window.since,
        "Up to, not including": scope.window.until,
    }
    unsaved = unsaved_comparison(comparison, scope)
    return save_page(request, unsaved, scope.teams, facts, back_url(request))


def comparison_file(
    comparison: BotComparison, extension: str, details: SaveDetails | None = None
) -> HttpResponse:
    if extension == "html":
        text = render_page(comparison, details)
    else:
        text = result_text(comparison, extension, render_markdown, details)
    return attachment(comparison.file_name(extension), text)


def back_url(request: HttpRequest) -> str:
    """The Compare page for the same choices. It shows their errors, if they have any."""
    return f"{reverse('admin:compare')}?{request.GET.urlencode()}"


def _shortcuts() -> list[tuple[str, str]]:
    """A label and a URL for each of the first few pilots, and then teams."""
    found = []
    pilots = Pilot.objects.filter(since__lt=today()).prefetch_related("teams")
    for pilot in pilots[:MAX_SHORTCUTS]:
        teams = [team.pk for team in pilot.teams.all()]
        until = pilot.until if pilot.until and pilot.until < today() else None
        found.append((pilot.name, compare_url(teams, pilot.since, until)))
    for team in Installation.objects.enrolled()[: MAX_SHORTCUTS - len(found)]:
        label = f"{team.account}, last {USUAL_WINDOW.days} days"
        found.append((label, compare_url([team.pk], today() - USUAL_WINDOW)))
    return found


def _findings_url(scope_query: QueryDict, bot: str | None, filters: Mapping[str, str]) -> str:
    narrowed = urlencode({"by": bot, **filters} if bot else {"people": "1", **filters})
    return f"{reverse('admin:compare_findings')}?{scope_query.urlencode()}&{narrowed}"


def _teams_not_read(scope: CompareScope, comparison: BotComparison) -> list[Installation]:
    """The teams whose threads are not read, if that may be why no bot has a finding."""
    if any(bot.findings for bot in comparison.bots):
        return []
    watching = set(Bot.objects.watched().values_list("installation", flat=True))
    return [team for team in scope.teams if team.pk not in watching]
