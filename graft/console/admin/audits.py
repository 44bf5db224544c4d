"""Audits: draw one, and read its report."""

from collections.abc import Callable

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.models import ADDITION
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from gate.audit.draw import DEFAULT_SIZE, MAX_SIZE, draw_audit, forecast_sizes
from gate.audit.models import Audit, AuditItem, AuditStratum, Grade
from gate.audit.report import report_audit
from gate.audit.wording import audit_warnings, report_markdown
from gate.compare.page import audit_view
from graft.console.admin.base import ListButton, OwnPageAdmin, ReadOnlyAdmin
from graft.console.fields import NameField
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
from graft.console.views.compare import CompareForm, back_url

OFFERED_SIZES = (20, 40, DEFAULT_SIZE, 100, 200)


class DrawForm(forms.Form):
    name = NameField(help_text="Graders see it, so leave the bots’ names out of it.")
    size = forms.IntegerField(
        label="Findings for each bot",
        initial=DEFAULT_SIZE,
        min_value=1,
        max_value=MAX_SIZE,
        help_text="You can stop early, which only widens the intervals. So err on the large side.",
    )


@admin.register(Audit)
class AuditAdmin(OwnPageAdmin):
    about = "People grade a random sample of each bot’s findings, without knowing whose they are."
    when_empty = "No audit yet. Start one from the Compare page."
    list_display = ["name", "since", "until", "size", "drawn_at", "grading"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {
            "draw/": self.draw,
            "<object_id>/close/": self.close,
            "<path:object_id>/audit.<slug:extension>": self.download,
        }

    def grading(self, audit: Audit) -> str:
        return "Closed" if audit.closed else "Open"

    def tools(self, request: HttpRequest) -> list[ListButton]:
        may_draw = request.user.has_perm("gate.add_audit")
        return [ListButton("Start one from Compare", reverse("admin:compare"))] if may_draw else []

    def draw(self, request: HttpRequest) -> HttpResponse:
        require(request, "gate.add_audit", "gate.view_audit", "pilots.view_finding")
        choices = CompareForm(request.GET)
        if not choices.is_valid():
            return redirect(back_url(request))
        form, scope = DrawForm(posted(request)), choices.scope
        if form.is_valid():
            with errors_on(form):
                audit = draw_audit(form.cleaned_data["name"], scope, form.cleaned_data["size"])
                record(request, audit, "Drew the audit.", ADDITION)
                messages.success(request, "The sample is drawn. Graders find it under Grading.")
                return redirect(url_of(audit))
        forecasts = forecast_sizes(scope, OFFERED_SIZES)
        return page(
            request,
            "audit_draw",
            "Start an audit",
            form=form,
            lead="People grade a random sample of each bot’s findings, without knowing whose they "
            "are. The sample is stored, and cannot be drawn again.",
            facts={
                "Teams": ", ".join(map(str, scope.teams)),
                "Opened from": scope.window.since,
                "Up to, not including": scope.window.until,
            },
            bots=list(forecasts[0].margins),
            forecasts=[
                (each, [_margin_text(*margins) for margins in each.margins.values()])
                for each in forecasts
            ],
            submit="Draw the sample",
            back=back_url(request),
        )

    def show(self, request: HttpRequest, audit: Audit) -> HttpResponse:
        report = report_audit(audit)
        return page(
            request,
            "audit",
            f"Audit {audit}",
            audit=audit,
            view={"audit": audit_view(report)},
            warnings=audit_warnings(report),
            compare_url=compare_url(report.installations, audit.since, audit.until),
        )

    @method_decorator(require_POST)
    def close(self, request: HttpRequest, object_id: str) -> HttpResponse:
        """Close or reopen it. Its grades stand, or closing could hide an unwelcome result."""
        require(request, "gate.add_audit")
        audit, closed = self.row(request, object_id), "reopen" not in request.POST
        if Audit.objects.filter(pk=audit.pk).exclude(closed=closed).update(closed=closed):
            record(request, audit, "Closed the audit." if closed else "Reopened the audit.")
        messages.success(request, "The audit is closed." if closed else "The audit is open again.")
        return redirect(url_of(audit))

    def download(self, request: HttpRequest, object_id: str, extension: str) -> HttpResponse:
        report = report_audit(self.row(request, object_id))
        texts = {"md": report_markdown(report), "json": report.as_json()}
        if extension not in texts:
            raise Http404
        return attachment(f"audit-{report.until}.{extension}", texts[extension])


@admin.register(AuditStratum)
class AuditStratumAdmin(ReadOnlyAdmin):
    about = "How many findings of each kind there were when an audit was drawn."
    list_display = fields = ("audit", "repository", "bot", "acted_on", "findings")
    list_select_related = ["audit", "repository", "bot"]


@admin.register(AuditItem)
class AuditItemAdmin(ReadOnlyAdmin):
    about = "The findings that audits drew."
    fields = ("position", "change", "key", "gone")
    list_display = ("stratum__audit", *fields)
    list_select_related = ["stratum__audit", "change__repository"]


@admin.register(Grade)
class GradeAdmin(ReadOnlyAdmin):
    about = "What each grader made of each drawn finding."
    fields = ("item", "grader", "grade", "graded_at")
    list_display = ("item__stratum__audit", *fields)
    list_select_related = ["item__stratum__audit"]


def _margin_text(*margins: float) -> str:
    least, most = (round(100 * margin) for margin in sorted(margins))
    if not any(margins):
        return "Graded whole"
    return f"±{least} to {most}" if least < most else f"±{most}"
