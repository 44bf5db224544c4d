from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, URLResolver, path, re_path

from graft.console.pages import RowGone
from graft.console.views import compare, drill_down, findings, gate, grading, home
from graft.console.views.allow_voter import allow_voter


class ConsoleSite(admin.AdminSite):
    site_header = site_title = "Graft"
    enable_nav_sidebar = False
    empty_value_display = "–"

    def admin_view(self, view: Callable[..., Any], cacheable: bool = False) -> Any:
        @wraps(view)
        def back_if_gone(request: HttpRequest, *args: Any, **options: Any) -> Any:
            try:
                return view(request, *args, **options)
            except RowGone as gone:
                if request.method != "POST":
                    raise
                messages.warning(request, str(gone))
                return redirect(gone.back)

        return super().admin_view(back_if_gone, cacheable)

    def get_urls(self) -> list[URLPattern | URLResolver]:
        view = self.admin_view
        return [
            path("setup/", view(home.setup), name="setup"),
            path("records/", view(home.records), name="records"),
            path("compare/", view(compare.show), name="compare"),
            re_path(
                r"^compare/report\.(html|md|json)$", view(compare.download), name="compare_download"
            ),
            path("compare/save/", view(compare.save), name="compare_save"),
            path("compare/findings/", view(findings.findings), name="compare_findings"),
            path("grading/", view(grading.audits), name="grading"),
            path("grading/<int:audit_id>/", view(grading.start), name="grading_start"),
            path(
                "grading/<int:audit_id>/<int:position>/",
                view(grading.finding),
                name="grading_finding",
            ),
            path("gate/", view(gate.show), name="gate"),
            re_path(r"^gate/report\.(md|json)$", view(gate.download), name="gate_download"),
            path("gate/save/", view(gate.save), name="gate_save"),
            path("gate/votes/", view(drill_down.votes), name="gate_votes"),
            path("gate/votes/allow/", view(allow_voter), name="gate_allow_voter"),
            path("gate/coverage/", view(drill_down.coverage), name="gate_coverage"),
            *super().get_urls(),
        ]

    def index(self, request: HttpRequest, extra_context: Any = None) -> TemplateResponse:
        user = request.user
        if user.has_perm(grading.PERMISSION) and not user.has_perms(home.PERMISSIONS):
            return grading.audits(request)
        return home.home(request)

    def app_index(
        self, request: HttpRequest, app_label: str, extra_context: Any = None
    ) -> TemplateResponse:
        return home.records(request)
