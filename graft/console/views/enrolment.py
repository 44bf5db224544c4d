"""Find the App's installations, and enrol one as a team."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from graft.console.pages import errors_as_messages, errors_on, page, posted, record, require, url_of
from pilots.github.limits import page_limits
from pilots.lib.ids import MAX_ID
from pilots.lib.wording import counted
from pilots.sync.teams import discover, enrol

TEAMS = "admin:pilots_installation_changelist"


class EnrolForm(forms.Form):
    installation = forms.IntegerField(
        label="Installation id",
        min_value=1,
        max_value=MAX_ID,
        widget=forms.TextInput({"inputmode": "numeric", "class": "short"}),
        help_text="The number at the end of the installation’s address on GitHub.",
    )


@require_POST
def find(request: HttpRequest) -> HttpResponse:
    require(request, "pilots.change_installation")
    with errors_as_messages(request):
        found = counted(discover(page_limits()), "installation")
        messages.success(request, f"GitHub lists {found} of the App.")
    return redirect(TEAMS)


def enrol_team(request: HttpRequest) -> HttpResponse:
    require(request, "pilots.change_installation")
    form = EnrolForm(posted(request))
    if form.is_valid():
        with errors_on(form, "installation"):
            team = enrol(form.cleaned_data["installation"], page_limits())
            record(request, team, "Enrolled the team.")
            messages.success(request, f"{team} is enrolled.")
            return redirect(url_of(team))
    lead = "For a team that the list does not show, such as one that was purged."
    context = {"form": form, "lead": lead, "submit": "Enrol", "back": reverse(TEAMS)}
    return page(request, "form", "Enrol a team", **context)
