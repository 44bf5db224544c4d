"""Confirm a purge: preview the row counts, and ask for the account name."""

from django import forms
from django.contrib.admin.models import ADDITION
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from graft.console.pages import errors_on, page, posted, record, url_of
from pilots.models import Installation
from pilots.purge.job import start_purge
from pilots.purge.notes import SharedNote, shared_notes
from pilots.purge.operations import needs_override, preview_purge


class PurgeForm(forms.Form):
    confirm = forms.CharField(max_length=200, widget=forms.TextInput({"autocomplete": "off"}))
    even_if_active = forms.BooleanField(
        label="Purge it although the App is still installed",
        error_messages={"required": "Uninstall the App first, or tick this box."},
    )
    clear_notes = forms.BooleanField(
        label="Also clear the notes that would be kept", required=False
    )

    def __init__(self, request: HttpRequest, team: Installation, notes: list[SharedNote]) -> None:
        super().__init__(posted(request))
        self.fields["confirm"].label = f"To confirm, type the account name: {team.account}"
        if not needs_override(team):
            del self.fields["even_if_active"]
        if all(note.cleared for note in notes):
            del self.fields["clear_notes"]


def confirm(request: HttpRequest, team: Installation) -> HttpResponse:
    if not request.user.is_superuser:
        raise PermissionDenied
    form = PurgeForm(request, team, shared_notes(team, clear_all=False))
    if form.is_valid():
        with errors_on(form, "confirm"):
            job = start_purge(team, **form.cleaned_data)
            # Log it on the job, because the purge deletes the team's own history.
            record(request, job, f"Started the purge of installation {team.pk}.", ADDITION)
            return redirect(url_of(job))
    return page(request, "purge", f"Purge {team}", team=team, form=form, purge=preview_purge(team))
