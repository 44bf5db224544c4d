from datetime import date, datetime
from functools import partial
from typing import Self

from django.http import HttpResponse
from ninja import Query, Status
from pydantic import Field

from graft.api.access import READ, WRITE, Request, one
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routes.jobs import ACCEPTED, accepted
from graft.api.routing import Input, RepositoryName, Routes, given, url_of
from metrics.models import ReviewTimeRun
from metrics.models.review_time import Period
from metrics.review_time.baseline import queue_run
from metrics.review_time.measurement import Measurement, of_stored_run
from metrics.review_time.plan import MAX_REQUESTS, BaselinePlan
from metrics.review_time.runs import delete_run
from pilots.lib.validation import Day, Document, Id, Name, Number
from pilots.lib.window import Window

routes = Routes(tags=["Review time"])


class RunToTake(Input):
    repository: RepositoryName
    since: Day = Field(description="Pull requests opened from this day.")
    until: Day = Field(description="And before this one.")
    period: Period = Period.BASELINE
    base: Name | None = Field(None, description="By default, every branch.", examples=["main"])
    max_requests: Number = Field(MAX_REQUESTS, description="Fail rather than send GitHub more.")


class RunFilter(PagingByTeam):
    repository: Name | None = Field(None, description="As `OWNER/NAME`.")
    period: Period | None = None


class RunSummary(Document):
    id: int
    url: str = Field(description="Where its figures are.")
    installation: int
    repository: str
    period: Period
    since: date
    until: date
    base: str | None
    working_hours: str | None
    skipped: int = Field(description="Pull requests that GitHub could not return.")
    finished_at: datetime | None

    @classmethod
    def of(cls, request: Request, run: ReviewTimeRun) -> Self:
        return cls.from_row(
            run,
            url=url_of(request, "get_baseline_run", run.pk),
            installation=run.repository.installation_id,
            repository=run.repository.full_name,
            base=run.base or None,
            working_hours=run.schedule or None,
        )


@routes.get("/baseline-runs", auth=READ, response=Page[RunSummary])
def list_baseline_runs(request: Request, query: Query[RunFilter]) -> Page[RunSummary]:
    """List finished measurements of review time, newest first."""
    caller = request.auth
    runs = caller.runs().filter(
        **given(
            repository__installation=query.team(caller),
            repository=query.repository and caller.repositories().by_name(query.repository),
            period=query.period,
        )
    )
    runs = runs.select_related("repository").defer("aggregates").order_by("-started_at", "-pk")
    return page(request, query, runs, partial(RunSummary.of, request))


@routes.post("/baseline-runs", auth=WRITE, response=ACCEPTED)
def take_baseline_run(request: Request, body: RunToTake) -> HttpResponse:
    """Measure a repository's review time over a period.

    The finished job's `result.run` is the run's id.
    """
    repository = request.auth.repositories().by_name(body.repository)
    plan = BaselinePlan(
        Window(body.since, body.until), body.period, body.base or "", body.max_requests
    )
    return accepted(request, queue_run(repository, plan))


@routes.get("/baseline-runs/{id}", auth=READ, response=Measurement)
def get_baseline_run(request: Request, id: Id) -> Measurement:
    """Get a run's figures, with each of its pull requests."""
    runs = request.auth.runs().select_related("repository")
    return of_stored_run(one(runs.filter(pk=id), f"baseline run {id}"))


@routes.delete("/baseline-runs/{id}", auth=WRITE, response={204: None})
def delete_baseline_run(request: Request, id: Id) -> Status[None]:
    """Delete a run. Saved reports keep their figures."""
    delete_run(one(request.auth.runs().filter(pk=id), f"baseline run {id}").pk)
    return Status(204, None)
