"""Save a result as the record of a decision, and withdraw one."""

import hashlib
from collections.abc import Iterable, Mapping
from uuid import uuid4

from django import forms
from django.contrib import messages
from django.contrib.admin.models import ADDITION
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from gate.models import SavedComparison, SavedReport
from gate.saved.details import SaveDetails, withdraw_saved
from gate.saved.reports import store_for_teams
from graft.console.pages import errors_on, page, posted, record, require, url_of
from pilots.models import Installation

Saved = SavedReport | SavedComparison


class NoteForm(forms.Form):
    """The form for saving. If `facts` changed since it was shown, it asks to save again."""

    note = forms.CharField(
        label="What was decided",
        max_length=200,
        required=False,
        help_text="Optional. It cannot be edited afterwards.",
    )
    form_key = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest, facts: Mapping[str, object]) -> None:
        super().__init__(posted(request))
        self.version = hashlib.sha256(repr(facts).encode()).hexdigest()

    def clean(self) -> None:
        if self.data.get("version") not in (None, self.version):
            raise forms.ValidationError(
                "Not saved: the result has changed since you opened this form. "
                "Read it below, check that your note still holds, and save again."
            )


class WithdrawalForm(forms.Form):
    reason = forms.CharField(max_length=200, help_text="It cannot be edited afterwards.")


def save_page(
    request: HttpRequest,
    unsaved: Saved,
    teams: Iterable[Installation],
    facts: Mapping[str, object],
    back: str,
) -> HttpResponse:
    """Show `facts` about the result, and store that same result when the form is sent."""
    form, noun = NoteForm(request, facts), _noun(unsaved)
    is_valid = form.is_valid()
    key = form.cleaned_data.get("form_key") if form.is_bound else None
    earlier = type(unsaved).objects.filter(form_key=key)
    if key and (first := earlier.first()):
        messages.info(request, f"That form has saved this {noun} already.")
        return redirect(url_of(first))
    if is_valid:
        unsaved.saved_by = request.user.get_username()
        unsaved.note, unsaved.form_key = form.cleaned_data["note"], key
        with errors_on(form):
            try:
                store_for_teams(unsaved, teams)
            except IntegrityError:  # the other half of a double click got there first
                return redirect(url_of(earlier.get()))
            record(request, unsaved, f"Saved the {noun}.", ADDITION)
            messages.success(request, f"The {noun} is saved.")
            return redirect(url_of(unsaved))
    return page(
        request,
        "form",
        f"Save this {noun}",
        form=form,
        lead=f"A saved {noun} is the record of a decision. It keeps the figures as they are now, "
        "with your name and the time. It can be withdrawn, but not edited or deleted.",
        facts=facts,
        submit=f"Save {noun}",
        back=back,
    )


def withdraw_page(request: HttpRequest, saved: Saved) -> HttpResponse:
    require(request, f"gate.add_{saved._meta.model_name}")
    form, noun = WithdrawalForm(posted(request)), _noun(saved)
    if saved.withdrawn_at:
        messages.info(request, f"This {noun} has been withdrawn already.")
        return redirect(url_of(saved))
    if form.is_valid():
        with errors_on(form):
            withdraw_saved(saved, by=request.user.get_username(), **form.cleaned_data)
            record(request, saved, f"Withdrew the {noun}.")
            return redirect(url_of(saved))
    return page(
        request,
        "form",
        f"Withdraw this {noun}",
        form=form,
        lead="It stays in the record, marked as withdrawn by you. This cannot be undone.",
        facts={noun.title(): SaveDetails.of(saved).saved_line},
        submit="Withdraw",
        danger=True,
        back=url_of(saved),
    )


def _noun(saved: Saved) -> str:
    return str(saved._meta.verbose_name).removeprefix("saved ")
