"""Show, download and save the gate report."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from gate.document import Report
from gate.markdown.report import render
from gate.models import Pilot
from gate.report import build_report
from gate.saved.details import SaveDetails, result_text
from gate.saved.reports import unsaved_report
from gate.wording.verdict import headline
from graft.console.pages import (
    attachment,
    compare_url,
    page,
    require,
)
from graft.console.report import ReportView
from graft.console.views.saving import save_page
from graft.console.views.scope import ScopeForm
from pilots.lib.window import today
from pilots.lib.wording import counted

MAX_PILOT_TABS = 8


def show(request: HttpRequest) -> HttpResponse:
    require(request, "gate.view_pilot")
    pilots = list(Pilot.objects.values_list("name", flat=True))
    if pilots and not request.GET:
        return redirect(f"{request.path}?{urlencode({'pilot': pilots[0]})}")
    form = ScopeForm(request.GET or None)
    is_valid = form.is_valid()
    choices = {"pilots": pilots, "as_tabs": len(pilots) <= MAX_PILOT_TABS, "bots": form.bot_names()}
    if not is_valid:
        current = request.GET.get("pilot")
        return page(request, "gate", "Gate report", form=form, current=current, **choices)
    window = form.scope.window
    return page(
        request,
        "gate",
        form.scope.pilot or "Gate report",
        form=form.prefilled(),
        current=form.scope.pilot,
        view=ReportView(build_report(form.scope)),
        scope_query=form.pinned(),
        **choices,
        compare_url=compare_url([team.pk for team in form.scope.teams], window.since, window.until),
    )


def download(request: HttpRequest, extension: str) -> HttpResponse:
    require(request, "gate.view_pilot")
    form = ScopeForm(request.GET)
    if not form.is_valid():
        return back_to_gate(request)
    return report_file(build_report(form.scope), extension)


def save(request: HttpRequest) -> HttpResponse:
    require(request, "gate.view_pilot", "gate.add_savedreport")
    choices = ScopeForm(request.GET)
    if not choices.is_valid():
        return back_to_gate(request)
    scope, report = choices.scope, build_report(choices.scope)
    votes, allowed, until = report.accuracy, report.allow_list, scope.window.until
    accuracy = f", {votes.up:,} up and {votes.down:,} down" if votes.n else ""
    facts = {
        "Verdict": f"{report.verdict.label}. {headline(report)}.",
        "Evidence": counted(votes.n, "eligible vote") + accuracy,
        "Bot": report.bot or "None",
        "Teams": ", ".join(map(str, scope.teams)),
        "From": scope.window.since,
        "Up to, not including": f"{until} (today has not ended)" if until > today() else until,
        "Allow-list": "None" if allowed is None else counted(allowed.count, "user id"),
        "Count as a team": scope.team_by.label,
    }
    return save_page(request, unsaved_report(report), scope.teams, facts, gate_url(request))


def report_file(report: Report, extension: str, details: SaveDetails | None = None) -> HttpResponse:
    return attachment(report.file_name(extension), result_text(report, extension, render, details))


def gate_url(request: HttpRequest) -> str:
    return f"{reverse('admin:gate')}?{request.GET.urlencode()}"


def back_to_gate(request: HttpRequest) -> HttpResponse:
    """Redirect to the gate page, which shows the scope form's errors."""
    return redirect(gate_url(request))
