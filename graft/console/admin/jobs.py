"""Background jobs and their schedules."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from graft.console import tags
from graft.console.admin.base import ForSuperusers, OwnPageAdmin, ReadOnlyAdmin, by_team
from graft.console.pages import page
from pilots.jobs.broker import Schedule
from pilots.jobs.kinds import job_kinds
from pilots.models import Job
from pilots.models.work import JobState
from pilots.purge.job import PURGE
from pilots.purge.operations import Purge


class KindFilter(admin.SimpleListFilter):
    title = parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: Any) -> Iterable[tuple[Any, str]]:
        return sorted((kind.name, kind.label) for kind in job_kinds().values())

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(kind=self.value()) if self.value() in job_kinds() else queryset


@admin.register(Job)
class JobAdmin(OwnPageAdmin):
    about = "Work that runs in the background, on a schedule or on request."
    when_empty = "No job has run yet."
    list_display = ["title", "installation", "state_badge", "outcome", "created_at"]
    list_select_related = ["installation"]
    list_filter = [by_team("installation"), KindFilter, "state"]
    ordering = ["-pk"]
    sortable_by = ()

    @admin.display(description="job")
    def title(self, job: Job) -> str:
        return tags.job_title(job.kind)

    @admin.display(description="state")
    def state_badge(self, job: Job) -> str:
        return tags.badge(tags.tone(job.state), job.get_state_display())

    def show(self, request: HttpRequest, row: Job) -> HttpResponse:
        receipt = None
        if row.kind == PURGE.name and row.state == JobState.DONE:
            receipt = Purge.model_validate(row.result)
        return page(request, "job", self.title(row), job=row, receipt=receipt)


@admin.register(Schedule)
class ScheduleAdmin(ForSuperusers, ReadOnlyAdmin):
    """Read-only: the server rewrites the schedules from the settings at each start."""

    heading = "Job schedules"
    about = "They follow the `GRAFT_*_CRON` settings, and are set each time the server starts."
    when_empty = "No schedule is set. `graft serve` sets them."
    list_display = fields = ("name", "cron", "next_run")
    list_display_links = None
