from datetime import datetime
from functools import partial
from typing import Any, Self

from django.http import HttpResponse
from ninja import Query
from pydantic import Field

from graft.api.access import READ, Request, one
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routing import Routes, given, url_of, with_location
from pilots.lib.validation import Document, Id, Name
from pilots.models import Job
from pilots.models.work import JobState

routes = Routes(tags=["Jobs"])


class JobDocument(Document):
    id: int
    url: str
    kind: str
    installation: int | None
    arguments: dict[str, Any]
    state: JobState
    done: int
    total: int | None
    outcome: str = Field(description="In one line: how it ended, or why it will try again.")
    cause: str = Field("", description="A code for why it is held up, or did not finish.")
    result: dict[str, Any]
    created_at: datetime
    due_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, request: Request, job: Job) -> Self:
        url = url_of(request, "get_job", job.pk)
        return cls.from_row(job, url=url, installation=job.installation_id)


ACCEPTED = {202: JobDocument}


def accepted(request: Request, job: Job) -> HttpResponse:
    """A 202 response with the job to poll."""
    return with_location(202, JobDocument.of(request, job))


class JobFilter(PagingByTeam):
    kind: Name | None = None
    state: JobState | None = None


@routes.get("/jobs", auth=READ, response=Page[JobDocument])
def list_jobs(request: Request, query: Query[JobFilter]) -> Page[JobDocument]:
    """List background work, newest first."""
    team = query.team(request.auth)
    jobs = request.auth.jobs().filter(
        **given(installation=team, kind=query.kind, state=query.state)
    )
    return page(request, query, jobs.order_by("-pk"), partial(JobDocument.of, request))


@routes.get("/jobs/{id}", auth=READ, response=JobDocument)
def get_job(request: Request, id: Id) -> JobDocument:
    """Get a job's progress or outcome."""
    return JobDocument.of(request, one(request.auth.jobs().filter(pk=id), f"job {id}"))
