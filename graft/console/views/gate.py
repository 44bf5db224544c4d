"""Show, download and save the gate report."""

from django import forms
from django.contrib import messages
from django.contrib.admin.models import ADDITION
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode

from gate.document import Report
from gate.markdown.report import render
from gate.models import Pilot
from gate.report import allow_list_used, build_report
from gate.saved import save_report
from graft.console.pages import (
    attachment,
    compare_url,
    errors_on,
    page,
    posted,
    record,
    require,
    url_of,
)
from graft.console.report import ReportView
from graft.console.views.scope import ScopeForm
from pilots.lib.window import today
from pilots.lib.wording import counted

MAX_PILOT_TABS = 8


class NoteForm(forms.Form):
    note = forms.CharField(
        label="What was decided",
        max_length=200,
        required=False,
        help_text="Optional. It cannot be edited afterwards.",
    )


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
    form = NoteForm(posted(request))
    if form.is_valid():
        with errors_on(form):
            saved = save_report(
                choices.scope, saved_by=request.user.get_username(), note=form.cleaned_data["note"]
            )
            record(request, saved, "Saved the report.", ADDITION)
            messages.success(request, "The report is saved.")
            return redirect(url_of(saved))
    allowed, until = allow_list_used(choices.scope), choices.scope.window.until
    return page(
        request,
        "form",
        "Save this report",
        form=form,
        lead="A saved report is the record of a decision. It keeps the figures as they are now, "
        "with your name and the time, and nobody can edit or delete it.",
        facts={
            "Bot": choices.scope.trial.name or "None",
            "Teams": ", ".join(map(str, choices.scope.teams)),
            "From": choices.scope.window.since,
            "Up to, not including": f"{until} (today has not ended)" if until > today() else until,
            "Allow-list": "None" if allowed is None else counted(allowed.count, "user id"),
            "Count as a team": choices.scope.team_by.label,
        },
        submit="Save report",
        back=gate_url(request),
    )


def report_file(report: Report, extension: str) -> HttpResponse:
    text = report.as_json() if extension == "json" else render(report)
    return attachment(report.file_name(extension), text)


def gate_url(request: HttpRequest) -> str:
    return f"{reverse('admin:gate')}?{request.GET.urlencode()}"


def back_to_gate(request: HttpRequest) -> HttpResponse:
    """Redirect to the gate page, which shows the scope form's errors."""
    return redirect(gate_url(request))
