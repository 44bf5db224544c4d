from typing import Self

from ninja import Status
from pydantic import Field

from graft.api.access import READ, WRITE, Request
from graft.api.routing import Input, Routes
from metrics.review_time import working_hours
from metrics.review_time.runs import team_schedule
from metrics.review_time.schedule import EXAMPLE, parse_schedule
from pilots.lib.validation import Document, Id
from pilots.models import Installation

routes = Routes(tags=["Review time"])


class WorkingHoursToSet(Input):
    schedule: str = Field(examples=[f"{EXAMPLE} except 2026-12-25"])


class WorkingHoursDocument(Document):
    schedule: str | None
    runs_under_other_hours: int = Field(description="They cannot be compared with a new run.")

    @classmethod
    def of(cls, team: Installation) -> Self:
        schedule = team_schedule(team.pk)
        return cls(
            schedule=str(schedule) if schedule else None,
            runs_under_other_hours=working_hours.runs_under_other_hours(team),
        )


@routes.get("/installations/{id}/working-hours", auth=READ, response=WorkingHoursDocument)
def get_working_hours(request: Request, id: Id) -> WorkingHoursDocument:
    """Get a team's working hours."""
    return WorkingHoursDocument.of(request.auth.team(id))


@routes.put("/installations/{id}/working-hours", auth=WRITE, response=WorkingHoursDocument)
def set_working_hours(request: Request, id: Id, body: WorkingHoursToSet) -> WorkingHoursDocument:
    """Have a team's runs count working time beside elapsed time, from now on."""
    team = request.auth.team(id)
    working_hours.set_schedule(team, parse_schedule(body.schedule))
    return WorkingHoursDocument.of(team)


@routes.delete("/installations/{id}/working-hours", auth=WRITE, response={204: None})
def clear_working_hours(request: Request, id: Id) -> Status[None]:
    """Have a team's runs count elapsed time only."""
    working_hours.clear_schedule(request.auth.team(id))
    return Status(204, None)
