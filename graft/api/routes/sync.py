from django.http import HttpResponse
from pydantic import Field

from graft.api.access import UNTIED_WRITE, WRITE, Request
from graft.api.routes.jobs import ACCEPTED, accepted
from graft.api.routing import Input, Routes
from pilots.jobs.queue import start_job
from pilots.lib.validation import Day, Id
from pilots.models import Installation
from pilots.sync.teams import live_team

routes = Routes(tags=["Installations"])


class SyncRequest(Input):
    since: Day | None = Field(None, description="Also read all that has changed from this day.")


class ReviewersRequest(Input):
    since: Day = Field(description="For pull requests opened from this day.")


@routes.post("/discover", auth=UNTIED_WRITE, response=ACCEPTED)
def discover_installations(request: Request) -> HttpResponse:
    """Bring the list of the App's installations up to date."""
    return accepted(request, start_job("discover", None))


@routes.post("/installations/{id}/sync", auth=WRITE, response=ACCEPTED)
def sync_installation(request: Request, id: Id, body: SyncRequest | None = None) -> HttpResponse:
    """Read what has changed on GitHub since a team's last sync."""
    arguments = {"since": str(body.since)} if body and body.since else {}
    return accepted(request, start_job("sync", _live(request, id).pk, arguments))


@routes.post("/installations/{id}/sync-reviewers", auth=WRITE, response=ACCEPTED)
def sync_reviewers(request: Request, id: Id, body: ReviewersRequest) -> HttpResponse:
    """Verify the reviewers of a team's stored pull requests."""
    job = start_job("reviewers", _live(request, id).pk, {"since": str(body.since)})
    return accepted(request, job)


@routes.post("/installations/{id}/sweep-feedback", auth=WRITE, response=ACCEPTED)
def sweep_feedback(request: Request, id: Id) -> HttpResponse:
    """Poll the reactions on all of a team's pull requests."""
    return accepted(request, start_job("sweep", _live(request, id).pk, {"full": True}))


def _live(request: Request, id: int) -> Installation:
    return live_team(request.auth.team(id).pk)
