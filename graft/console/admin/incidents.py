"""Incident pages: add, edit, remove and export."""

import csv
import io
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, DELETION
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.html import format_html

from graft.console import tags
from graft.console.admin.base import ListButton, OwnPageAdmin, by_team
from graft.console.fields import DayField, OneRow, PullRequestField
from graft.console.optimistic_lock import StaleCheck
from graft.console.pages import attachment, errors_on, page, posted, record, require, url_of
from incidents.editing import PossibleRepeat, create_incident, edit_incident
from incidents.models import SEVERITIES, Incident
from incidents.operations import IncidentDocument, remove_incident
from pilots.lib.window import midnight
from pilots.models import Repository

FROM_TOMORROW = "Reports end with yesterday, so today’s incident counts from tomorrow."
SEVERITY_NAMES = [(n, f"{n}, the worst" if n == SEVERITIES[0] else str(n)) for n in SEVERITIES]


class IncidentForm(StaleCheck, forms.Form):
    repository = OneRow(Repository.objects.all(), (Incident, "repository"))
    culprit_pr = PullRequestField(
        label="Culprit", required=False, help_text="The pull request that caused it, if you know."
    )
    fix_pr = PullRequestField(
        label="Fix", required=False, help_text="The pull request that fixed or reverted it."
    )
    occurred_at = DayField(
        label="Day", required=False, help_text=f"In UTC. Empty means today. {FROM_TOMORROW}"
    )
    severity = forms.TypedChoiceField(
        choices=[("", "Not set"), *SEVERITY_NAMES], coerce=int, empty_value=None, required=False
    )

    def __init__(self, request: HttpRequest, incident: Incident | None) -> None:
        initial = {name: getattr(incident, name) for name in self.base_fields} if incident else {}
        if incident:
            initial |= {"repository": incident.repository_id}
            initial |= {"occurred_at": incident.occurred_at.date()}
        super().__init__(posted(request), initial=initial)

    def clean_occurred_at(self) -> datetime:
        day = self.cleaned_data["occurred_at"]
        return midnight(day) if day else timezone.now()

    def changes(self) -> dict[str, Any]:
        """Only the fields that changed, so that an untouched day keeps its time."""
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def change_message(self) -> str:
        def describe(name: str) -> str:
            if name == "repository":  # History must not name a team.
                return "Changed the repository."
            old, new = (
                str(values[name] or "none")[:10] for values in (self.initial, self.cleaned_data)
            )
            return f"Changed the {str(self[name].label).lower()} from {old} to {new}."

        return " ".join(map(describe, self.changed_data))


class SeverityFilter(admin.SimpleListFilter):
    title = parameter_name = "severity"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[Any, str]]:
        return [*SEVERITY_NAMES, ("none", "Not set")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if (chosen := self.value()) is None:
            return queryset
        return queryset.filter(severity={str(n): n for n in SEVERITIES}.get(chosen))


class CulpritFilter(admin.SimpleListFilter):
    title = parameter_name = "culprit"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[Any, str]]:
        return [("unlinked", "Unlinked"), ("linked", "Linked")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        chosen = self.value()
        return queryset.filter(culprit_pr__isnull=chosen == "unlinked") if chosen else queryset


@admin.register(Incident)
class IncidentAdmin(OwnPageAdmin):
    heading = "Incidents"
    about = "Escaped defects: merged pull requests that turned out to break something."
    when_empty = "No incident is recorded. Add one here, or label its fix on GitHub."
    add_label = "Add incident"
    ordering = ["-occurred_at"]
    list_display = ["occurred_at", "repository", "culprit", "fix", "severity", "source"]
    list_filter = [by_team("repository__installation"), SeverityFilter, CulpritFilter]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {
            "export/": self.export,
            "<object_id>/edit/": self.edit,
            "<object_id>/remove/": self.remove,
        }

    def tools(self, request: HttpRequest) -> list[ListButton]:
        return [ListButton("Export CSV", self.url("export", query=request.GET))]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("incidents.add_incident")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Incident]:
        return Incident.objects.counted().select_related("repository__installation")

    @admin.display(ordering="culprit_pr")
    def culprit(self, incident: Incident) -> str:
        if incident.culprit_pr:
            return tags.pull_request(incident.repository, incident.culprit_pr)
        return format_html('<a href="{}">{}</a>', url_of(incident), tags.badge("warn", "Unlinked"))

    @admin.display(ordering="fix_pr")
    def fix(self, incident: Incident) -> str:
        return tags.pull_request(incident.repository, incident.fix_pr)

    def show(self, request: HttpRequest, row: Incident) -> HttpResponse:
        return page(request, "incident", str(row), incident=row)

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        require(request, "incidents.add_incident")
        return self._form_page(request, None, "Add an incident", self.url("changelist"))

    def edit(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "incidents.change_incident")
        incident = self.row(request, object_id)
        return self._form_page(request, incident, "Edit this incident", url_of(incident))

    def _form_page(
        self, request: HttpRequest, incident: Incident | None, title: str, back: str
    ) -> HttpResponse:
        form = IncidentForm(request, incident)
        context = {"form": form, "incident": incident, "back": back}
        if form.is_valid():
            with errors_on(form):
                try:
                    self._save(request, form, incident)
                    return redirect(back)
                except PossibleRepeat as repeat:
                    return page(request, "incident_form", title, similar=repeat.similar, **context)
        return page(request, "incident_form", title, **context)

    def _save(self, request: HttpRequest, form: IncidentForm, incident: Incident | None) -> None:
        separate_from = request.POST.get("separate_from", "").split()
        if incident is None:
            incident = create_incident(separate_from=separate_from, **form.cleaned_data)
            record(request, incident, done := "The incident is recorded.", ADDITION)
        elif form.has_changed():
            incident = edit_incident(incident.pk, separate_from=separate_from, **form.changes())
            record(request, incident, done := form.change_message())
        else:
            done = "Nothing was changed."
        messages.success(
            request, f"{done} {FROM_TOMORROW}" if incident.counts_from_tomorrow else done
        )

    def remove(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "incidents.delete_incident")
        incident, form = self.row(request, object_id), forms.Form(posted(request))
        if form.is_valid():
            with errors_on(form):
                record(request, remove_incident(incident.pk), "Removed it.", DELETION)
                messages.success(request, "The incident is removed.")
                return redirect(self.url("changelist"))
        lead = "Reports stop counting it, and a sync will not bring it back. Adding it again will."
        facts = {
            "Incident": incident,
            "Repository": incident.repository,
            "Occurred": incident.occurred_at,
        }
        context = {"form": form, "lead": lead, "facts": facts, "submit": "Remove", "danger": True}
        return page(request, "form", "Remove this incident", back=url_of(incident), **context)

    def export(self, request: HttpRequest) -> HttpResponse:
        """Download every row that matches the list's filters, as CSV."""
        require(request, "incidents.view_incident")
        try:
            incidents = self.get_changelist_instance(request).queryset
        except IncorrectLookupParameters:
            return redirect(self.url("changelist"))
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(IncidentDocument.model_fields)
        for incident in incidents.iterator():
            writer.writerow(
                map(_as_text, IncidentDocument.of(incident).model_dump(mode="json").values())
            )
        return attachment("incidents.csv", text.getvalue())


def _as_text(cell: object) -> object:
    """Escape a cell that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
