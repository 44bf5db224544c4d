from datetime import date

from django.http import HttpResponse
from pydantic import Field

from graft.api.access import WRITE, Request
from graft.api.routes.jobs import ACCEPTED, accepted
from graft.api.routing import Date, Input, Routes
from graft.core.validation import Id
from pilots.jobs.queue import start_job
from pilots.sync.teams import live_team

routes = Routes(tags=["Installations"])


class SyncRequest(Input):
    since: Date | None = Field(None, description="By default, from where the last sync ended.")


class ReviewersRequest(Input):
    since: Date = Field(description="For pull requests opened from this day.")


@routes.post("/installations/{id}/sync", auth=WRITE, response=ACCEPTED)
def sync_installation(request: Request, id: Id, body: SyncRequest | None = None) -> HttpResponse:
    """Read a team's repositories and changed pull requests from GitHub."""
    return _start(request, "sync", id, body.since if body else None)


@routes.post("/installations/{id}/sync-reviewers", auth=WRITE, response=ACCEPTED)
def sync_reviewers(request: Request, id: Id, body: ReviewersRequest) -> HttpResponse:
    """Read and verify the reviewers of a team's pull requests."""
    return _start(request, "reviewers", id, body.since)


@routes.post("/installations/{id}/sweep-feedback", auth=WRITE, response=ACCEPTED)
def sweep_feedback(request: Request, id: Id) -> HttpResponse:
    """Poll the reactions on a team's cards now."""
    return _start(request, "sweep", id)


def _start(request: Request, kind: str, id: int, since: date | None = None) -> HttpResponse:
    team = live_team(request.auth.team(id).pk)
    return accepted(request, start_job(kind, team.pk, {"since": str(since)} if since else None))
