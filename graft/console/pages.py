"""Helpers for custom views: permissions, rendering, history entries and error display."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import CHANGE, LogEntry
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import capfirst

from pilots.lib.errors import GraftError, InvalidFile
from pilots.models import Installation

MAX_PROBLEMS = 20
CONTENT_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "json": "application/json",
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
}


class RowGone(Http404):
    """The row in the address is not there. A form sent to it, as by a double click, goes `back`."""

    def __init__(self, why: str, back: str) -> None:
        super().__init__(f"Nothing was changed: {why}.")
        self.back = back


def require(request: HttpRequest, *permissions: str) -> None:
    if not request.user.has_perms(permissions):
        raise PermissionDenied


def page(request: HttpRequest, template: str, title: str, **context: Any) -> TemplateResponse:
    context = {**admin.site.each_context(request), "title": title, **context}
    return TemplateResponse(request, f"console/{template}.html", context)


def posted(request: HttpRequest) -> QueryDict | None:
    """Return the POST data to bind a form to, or None so that a GET leaves it unbound."""
    return request.POST if request.method == "POST" else None


def attachment(name: str, text: str) -> HttpResponse:
    response = HttpResponse(text, content_type=CONTENT_TYPES[name.rpartition(".")[2]])
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response


def url_of(row: Model, view: str = "change") -> str:
    return reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_{view}", args=[row.pk])


def compare_url(teams: Iterable[int], since: date, until: date | None = None) -> str:
    days = {"since": str(since), "until": str(until)} if until else {"since": str(since)}
    return reverse("admin:compare", query={"installation": sorted(teams), **days})


def record(request: HttpRequest, row: Model, what: str, action: int = CHANGE) -> None:
    """Add a history entry. `what` must name no team or person, since it may outlive a purge."""
    LogEntry.objects.log_actions(request.user.pk, [row], action, what)  # type: ignore[arg-type]


@contextmanager
def errors_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Catch a GraftError and add it to the form's errors."""
    try:
        yield
    except InvalidFile as error:
        for problem in error.problems[:MAX_PROBLEMS]:
            form.add_error(field, sentence(problem))
        if len(error.problems) > MAX_PROBLEMS:
            form.add_error(field, f"And {len(error.problems) - MAX_PROBLEMS:,} more.")
    except GraftError as error:
        form.add_error(field, sentence(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except GraftError as error:
        messages.error(request, sentence(error))


def sentence(text: object) -> str:
    return f"{capfirst(str(text).rstrip('.'))}."


def team_changed(request: HttpRequest, team: Installation, what: str) -> HttpResponse:
    """Log a change to a team, tell the user, and go back to its page."""
    record(request, team, what)
    messages.success(request, what)
    return redirect(url_of(team))
