from typing import Annotated, Any, Self
from uuid import UUID

from ninja import Query, Status
from pydantic import Field

from graft.api.access import READ, WRITE, Request
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routing import Input, RepositoryName, Routes, given
from incidents import editing, operations
from incidents.models import SEVERITIES
from incidents.operations import IncidentDocument
from pilots.lib.validation import Day, Name, Number, Time
from pilots.lib.window import EARLIEST, LATEST, Window

routes = Routes(tags=["Incidents"])

SeverityInput = Annotated[int, Field(ge=SEVERITIES[0], le=SEVERITIES[-1])]


class IncidentFilter(PagingByTeam):
    repository: Name | None = Field(None, description="As `OWNER/NAME`.")
    since: Day = EARLIEST
    until: Day = LATEST
    severity: SeverityInput | None = None
    unlinked: bool | None = Field(None, description="Whether it lacks a culprit.")


class Culprit(Input):
    culprit_pr: Number = Field(description="The pull request that caused it.")


class IncidentFields(Input):
    repository: RepositoryName
    culprit_pr: Number | None = Field(None, description="The pull request that caused it.")
    fix_pr: Number | None = Field(None, description="The one that fixed or reverted it.")
    severity: SeverityInput | None = Field(None, description="1 is the worst.")

    def resolve(self, request: Request) -> dict[str, Any]:
        repository = request.auth.repositories().by_name(self.repository)
        return {name: value for name, value in self if name != "new"} | {"repository": repository}


class IncidentToAdd(IncidentFields):
    occurred_at: Time | None = Field(None, description="By default, now.")
    new: bool = Field(False, description="Add it even if it matches a recorded one.")


class IncidentToReplace(IncidentFields):
    occurred_at: Time


class IncidentWritten(IncidentDocument):
    merged: UUID | None = Field(
        None, description="An incident that had the same culprit, and was merged into this one."
    )

    @classmethod
    def of_stored(cls, stored: operations.StoredIncident) -> Self:
        return cls.of(stored.incident, merged=stored.merged)


@routes.get("/incidents", auth=READ, response=Page[IncidentDocument])
def list_incidents(request: Request, query: Query[IncidentFilter]) -> Page[IncidentDocument]:
    """List escaped defects, newest first."""
    caller = request.auth
    incidents = caller.incidents().filter(
        Window(query.since, query.until).holds("occurred_at"),
        **given(
            repository__installation=query.team(caller),
            repository=query.repository and caller.repositories().by_name(query.repository),
            severity=query.severity,
            culprit_pr__isnull=query.unlinked,
        ),
    )
    return page(request, query, incidents.select_related("repository"), IncidentDocument.of)


@routes.post("/incidents", auth=WRITE, response={200: IncidentWritten, 201: IncidentWritten})
def add_incident(request: Request, body: IncidentToAdd) -> Status[IncidentWritten]:
    """Record an escaped defect.

    Without `new`, one that is recorded already takes what is given here, and the answer is 200.
    """
    if body.new:
        incident = editing.create_incident(**body.resolve(request))
        return Status(201, IncidentWritten.of(incident, merged=None))
    stored = operations.add_incident(**body.resolve(request))
    return Status(201 if stored.is_new else 200, IncidentWritten.of_stored(stored))


@routes.get("/incidents/{id}", auth=READ, response=IncidentDocument)
def get_incident(request: Request, id: UUID) -> IncidentDocument:
    """Get an escaped defect."""
    return IncidentDocument.of(request.auth.incidents().by_id(id))


@routes.put("/incidents/{id}", auth=WRITE, response=IncidentDocument)
def edit_incident(request: Request, id: UUID, body: IncidentToReplace) -> IncidentDocument:
    """Correct an escaped defect.

    A key that is left out is cleared.
    """
    incident = request.auth.incidents().by_id(id)
    return IncidentDocument.of(editing.edit_incident(incident.pk, **body.resolve(request)))


@routes.patch("/incidents/{id}", auth=WRITE, response=IncidentWritten)
def link_culprit(request: Request, id: UUID, body: Culprit) -> IncidentWritten:
    """Name the culprit of an escaped defect that has none."""
    incident = request.auth.incidents().by_id(id)
    return IncidentWritten.of_stored(operations.link_culprit(incident.pk, body.culprit_pr))


@routes.delete("/incidents/{id}", auth=WRITE, response={204: None})
def remove_incident(request: Request, id: UUID) -> Status[None]:
    """Stop counting an escaped defect."""
    operations.remove_incident(request.auth.incidents().by_id(id).pk)
    return Status(204, None)
