"""Background jobs and their schedules."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from django.views.decorators.http import require_POST

from graft.console import tags
from graft.console.admin.base import ForSuperusers, OwnPageAdmin, ReadOnlyAdmin, by_team
from graft.console.buttons import why_job_cannot_run
from graft.console.pages import page, record, require, url_of
from pilots.doctor.live_report import LiveReport
from pilots.jobs.advice import advice_on
from pilots.jobs.broker import Schedule
from pilots.jobs.kinds import job_kinds
from pilots.jobs.queue import start_job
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
        return tags.job_badge(job)

    def show(self, request: HttpRequest, row: Job) -> HttpResponse:
        receipt = None
        if row.kind == PURGE.name and row.state == JobState.DONE:
            receipt = Purge.model_validate(row.result)
        report = (
            LiveReport.model_validate(row.result) if row.kind == "live" and row.result else None
        )
        advice = advice_on(row)
        can_retry = advice and advice.can_retry and request.user.has_perms(_needed_to_retry(row))
        context = {"receipt": receipt, "report": report, "advice": advice, "can_retry": can_retry}
        return page(request, "job", self.title(row), job=row, **context)

    def routes(self) -> dict[str, Callable[..., HttpResponse]]:
        return {"<object_id>/retry/": self.retry}

    @method_decorator(require_POST)
    def retry(self, request: HttpRequest, object_id: str) -> HttpResponse:
        job = self.row(request, object_id)
        require(request, *_needed_to_retry(job))
        if not ((advice := advice_on(job)) and advice.can_retry):
            messages.error(request, "There is nothing to retry.")
        elif job.installation and (why_not := why_job_cannot_run(job.installation, job.kind)):
            messages.error(request, why_not)
        else:
            job = start_job(job.kind, job.installation_id, job.arguments)
            record(request, job.installation or job, f"Retried a job: {job.kind}.")
        return redirect(url_of(job))


def _needed_to_retry(job: Job) -> list[str]:
    """The permissions that it takes to start such a job in the first place."""
    own = {PURGE.name: "pilots.delete_installation", "baseline": "metrics.add_reviewtimerun"}
    return [own.get(job.kind, "pilots.add_job")]


@admin.register(Schedule)
class ScheduleAdmin(ForSuperusers, ReadOnlyAdmin):
    """Read-only: the server rewrites the schedules from the settings at each start."""

    heading = "Job schedules"
    about = "They follow the `GRAFT_*_CRON` settings, and are set each time the server starts."
    when_empty = "No schedule is set. `graft serve` sets them."
    list_display = fields = ("name", "cron", "next_run")
    list_display_links = None
