"""The team list, and the routes to each team's pages."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest, HttpResponse

from graft.console import tags
from graft.console.admin.base import ListButton, OwnPageAdmin, is_autocomplete
from graft.console.views import bots, enrolment, purge, team, working_hours
from pilots.models import Installation
from pilots.models.teams import InstallationState


@admin.register(Installation)
class TeamAdmin(OwnPageAdmin):
    about = "A team is one installation of the GitHub App. Nothing is read until it is enrolled."
    when_empty = "No team yet. Install the App on GitHub, then look for installations."
    list_display = ["name", "number", "state_badge", "repository_count", "last_sync"]
    search_fields = ["account"]
    ordering = ["account", "id"]

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {
            "find/": enrolment.find,
            "enrol/": enrolment.enrol_team,
            "<object_id>/start/": self._with_team(team.start),
            "<object_id>/bot/": self._with_team(bots.bot),
            "<object_id>/bot/add/": self._with_team(bots.add_account),
            "<object_id>/bot/leave-out/": self._with_team(bots.leave_out_repositories),
            "<object_id>/bot/delete/": self._with_team(bots.delete_data),
            "<object_id>/hours/": self._with_team(working_hours.working_hours),
        }

    def _with_team(
        self, view: Callable[[HttpRequest, Installation], HttpResponse]
    ) -> Callable[[HttpRequest, str], HttpResponse]:
        @wraps(view)
        def by_id(request: HttpRequest, object_id: str) -> HttpResponse:
            return view(request, self.row(request, object_id))

        return by_id

    def tools(self, request: HttpRequest) -> list[ListButton]:
        if not request.user.has_perm("pilots.change_installation"):
            return []
        return [
            ListButton("Enrol by id", self.url("enrol_team")),
            ListButton("Look for installations", self.url("find"), post=True),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Installation]:
        if is_autocomplete(request):
            return Installation.objects.enrolled()
        active = Count("repositories", filter=Q(repositories__removed_at=None))
        return Installation.objects.annotate(active_repositories=active)

    @admin.display(description="team", ordering="account")
    def name(self, row: Installation) -> str:
        return str(row)

    @admin.display(description="installation")
    def number(self, row: Installation) -> str:
        return str(row.pk)

    @admin.display(description="state")
    def state_badge(self, row: Installation) -> str:
        if row.is_being_purged:
            return tags.badge("bad", "Being purged")
        if row.state != InstallationState.ACTIVE:
            return tags.badge("bad", f"{row.get_state_display()} on GitHub")
        return (
            tags.badge("good", "Enrolled")
            if row.has_enrolled
            else tags.badge("idle", "Not enrolled")
        )

    @admin.display(description="repositories")
    def repository_count(self, row: Any) -> str:
        return f"{row.active_repositories:,}"

    @admin.display(ordering="synced_at")
    def last_sync(self, row: Installation) -> str:
        return tags.ago(row.synced_at)

    def show(self, request: HttpRequest, row: Installation) -> HttpResponse:
        return team.show(request, row, self.state_badge(row))

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        return purge.confirm(request, self.row(request, object_id))
