from datetime import datetime

from ninja import Query
from pydantic import ConfigDict, Field

from graft.api.access import READ, WRITE, Request, one
from graft.api.paging import Page, Paging, PagingByTeam, page
from graft.api.routing import Routes, given
from pilots.doctor.diagnosis import Diagnosis, diagnose
from pilots.github.limits import page_limits
from pilots.lib.validation import Document, Id, Name
from pilots.models.teams import InstallationState
from pilots.sync.teams import enrol

routes = Routes(tags=["Installations"])


class InstallationDocument(Document):
    model_config = ConfigDict(from_attributes=True)

    id: int
    account: str
    state: InstallationState
    repository_selection: str
    permissions: dict[str, str] | None
    made_up: bool
    enrolled_at: datetime | None
    synced_at: datetime | None
    swept_at: datetime | None
    purge_started_at: datetime | None


class RepositoryDocument(Document):
    model_config = ConfigDict(from_attributes=True)

    id: int
    installation: int = Field(validation_alias="installation_id")
    full_name: str
    default_branch: str
    removed_at: datetime | None
    synced_through: datetime | None


class InstallationFilter(Paging):
    account: Name | None = None
    state: InstallationState | None = None
    enrolled: bool | None = None


class RepositoryFilter(PagingByTeam):
    full_name: Name | None = None
    removed: bool | None = None


@routes.get("/installations", auth=READ, response=Page[InstallationDocument])
def list_installations(
    request: Request, query: Query[InstallationFilter]
) -> Page[InstallationDocument]:
    """List the App's installations."""
    teams = request.auth.teams().filter(**given(account__iexact=query.account, state=query.state))
    if query.enrolled is not None:
        teams = teams.enrolled_or_leaving() if query.enrolled else teams.not_enrolled()
    return page(request, query, teams, InstallationDocument.model_validate)


@routes.get("/installations/{id}", auth=READ, response=InstallationDocument)
def get_installation(request: Request, id: Id) -> InstallationDocument:
    """Get an installation."""
    return InstallationDocument.model_validate(request.auth.team(id))


@routes.post("/installations/{id}/enrol", auth=WRITE, response=InstallationDocument)
def enrol_installation(request: Request, id: Id) -> InstallationDocument:
    """Let a team be read, and start its first sync.

    An installation that is not listed yet is looked up on GitHub.
    """
    if request.auth.tied_to:
        request.auth.team(id)
    return InstallationDocument.model_validate(enrol(id, page_limits()))


@routes.get("/installations/{id}/doctor", auth=READ, response=Diagnosis)
def run_doctor(request: Request, id: Id) -> Diagnosis:
    """Check a team's pilot.

    The answer is 200 even when a check fails.
    """
    return diagnose(request.auth.team(id))


@routes.get("/repositories", auth=READ, response=Page[RepositoryDocument])
def list_repositories(request: Request, query: Query[RepositoryFilter]) -> Page[RepositoryDocument]:
    """List repositories."""
    repositories = request.auth.repositories().filter(
        **given(
            installation=query.team(request.auth),
            full_name__iexact=query.full_name,
            removed_at__isnull=None if query.removed is None else not query.removed,
        )
    )
    return page(request, query, repositories, RepositoryDocument.model_validate)


@routes.get("/repositories/{id}", auth=READ, response=RepositoryDocument)
def get_repository(request: Request, id: Id) -> RepositoryDocument:
    """Get a repository."""
    repository = one(request.auth.repositories().filter(pk=id), f"repository {id}")
    return RepositoryDocument.model_validate(repository)
