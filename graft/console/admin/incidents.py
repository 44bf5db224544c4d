"""Incident pages: add, link a culprit, remove and export."""

import csv
import io
from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION, CHANGE, DELETION
from django.contrib.admin.options import IncorrectLookupParameters
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from graft.console import tags
from graft.console.admin.base import ListButton, OwnPageAdmin, by_team
from graft.console.fields import DayField, OneRow, PullRequestField
from graft.console.pages import attachment, errors_on, page, posted, record, require, url_of
from incidents.models import SEVERITIES, Incident
from incidents.operations import IncidentDocument, add_incident, link_culprit, remove_incident
from pilots.lib.window import midnight
from pilots.models import Repository

SEVERITY_NAMES = [(n, f"{n}, the worst" if n == SEVERITIES[0] else str(n)) for n in SEVERITIES]


class CulpritForm(forms.Form):
    culprit_pr = PullRequestField(
        label="Culprit", help_text="The number of the pull request that caused it."
    )


class IncidentForm(CulpritForm):
    repository = OneRow(Repository.objects.all(), (Incident, "repository"))
    fix_pr = PullRequestField(
        label="Fix", required=False, help_text="The pull request that fixed or reverted it."
    )
    occurred_at = DayField(label="Day", required=False, help_text="In UTC. Empty means now.")
    severity = forms.TypedChoiceField(
        choices=[("", "Not set"), *SEVERITY_NAMES], coerce=int, empty_value=None, required=False
    )

    field_order = ["repository"]

    def clean_occurred_at(self) -> datetime | None:
        day = self.cleaned_data["occurred_at"]
        return midnight(day) if day else None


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
            "<object_id>/link/": self.link,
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
        form = IncidentForm(posted(request))
        if form.is_valid():
            with errors_on(form):
                incident, is_new = add_incident(**form.cleaned_data)
                done = "The incident is recorded." if is_new else "The known incident is updated."
                record(request, incident, done, ADDITION if is_new else CHANGE)
                messages.success(request, done)
                return redirect(self.url("changelist"))
        lead = "To correct an incident, add it again with the same culprit and fix."
        back = self.url("changelist")
        return page(
            request, "form", "Add an incident", form=form, lead=lead, submit="Save", back=back
        )

    def link(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "incidents.change_incident")
        incident, form = self.row(request, object_id), CulpritForm(posted(request))
        if form.is_valid():
            with errors_on(form, "culprit_pr"):
                linked = link_culprit(incident.pk, form.cleaned_data["culprit_pr"])
                record(request, linked, f"Linked the culprit, #{linked.culprit_pr}.")
                messages.success(request, "The culprit is linked.")
                return redirect(url_of(linked))
        return self._ask(request, incident, "Link the culprit", form=form, submit="Link culprit")

    def remove(self, request: HttpRequest, object_id: str) -> HttpResponse:
        require(request, "incidents.delete_incident")
        incident, form = self.row(request, object_id), forms.Form(posted(request))
        if form.is_valid():
            with errors_on(form):
                record(request, remove_incident(incident.pk), "Removed it.", DELETION)
                messages.success(request, "The incident is removed.")
                return redirect(self.url("changelist"))
        lead = "Reports stop counting it, and a sync will not bring it back. Adding it again will."
        context = {"form": form, "lead": lead, "submit": "Remove", "danger": True}
        return self._ask(request, incident, "Remove this incident", **context)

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

    def _ask(self, request: HttpRequest, row: Incident, title: str, **context: Any) -> HttpResponse:
        facts = {"Incident": row, "Repository": row.repository, "Occurred": row.occurred_at}
        return page(request, "form", title, facts=facts, back=url_of(row), **context)


def _as_text(cell: object) -> object:
    """Escape a cell that a spreadsheet would run as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
