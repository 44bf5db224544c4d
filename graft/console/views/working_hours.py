"""A team's working hours."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from graft.console.optimistic_lock import StaleCheck
from graft.console.pages import errors_on, page, posted, require, team_changed, url_of
from metrics.models import WorkingHours
from metrics.review_time.working_hours import clear_schedule, runs_under_other_hours, set_schedule
from pilots.lib.wording import counted
from pilots.models import Installation


class WorkingHoursForm(StaleCheck, forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = WorkingHours
        fields = ["days", "hours", "time_zone", "holidays"]
        widgets = {"holidays": forms.Textarea({"rows": 3})}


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


def _hours_changed(request: HttpRequest, team: Installation, what: str) -> HttpResponse:
    response = team_changed(request, team, what)
    if others := runs_under_other_hours(team):
        messages.warning(
            request,
            f"Taken under other hours: {counted(others, 'run')}. "
            "To compare one with a new run, take it again.",
        )
    return response
