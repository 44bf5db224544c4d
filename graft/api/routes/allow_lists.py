from typing import Annotated, Any

from django.db.models import Count, F, Q, QuerySet
from ninja import Query
from pydantic import Field

from gate.allow_lists import (
    allow_list_text,
    allowed_users,
    fingerprint,
    parse_users,
    save_allow_list,
)
from gate.scope import reportable_teams
from graft.api.access import READ, WRITE, Caller, Request, one
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routing import Input, Routes, TeamIds
from pilots.allow_file import parse_allow_list
from pilots.github.limits import batch_limits
from pilots.lib.errors import UsageError
from pilots.lib.validation import Document, Id, Name
from pilots.models import Installation
from pilots.sync.logins import MAX_LOOK_UPS, resolve_logins

routes = Routes(tags=["Allow-lists"])

TEXT = "text"


class AllowFile(Input):
    text: str = Field(description="One voter a line, as `id` or `login:id`, with `#` comments.")


class AllowListToStore(AllowFile):
    installation: Annotated[TeamIds, Field(min_length=1)] = Field(
        description="The teams whose part of the list this replaces."
    )


class AllowListPart(Input):
    installation: TeamIds = Field([], description="Only these teams' part of the list.")


class AllowListSummary(Document):
    name: str
    count: int = Field(description="How many people it names.")


class AllowListDocument(AllowListSummary):
    installations: list[int]
    sha256: str = Field(description="As a report for these installations gives it.")
    text: str


class ResolvedAllowFile(Document):
    text: str
    looked_up: int


@routes.get("/allow-lists", auth=READ, response=Page[AllowListSummary])
def list_allow_lists(request: Request, query: Query[PagingByTeam]) -> Page[AllowListSummary]:
    """List allow-lists."""
    caller = request.auth
    teams = _teams(caller, [query.installation] if query.installation else [])
    people = Count("entries__user_id", distinct=True, filter=Q(entries__installation__in=teams))
    lists = _lists(caller).annotate(people=people).order_by("name_key")
    return page(
        request,
        query,
        lists.filter(people__gt=0) if query.installation else lists,
        lambda found: AllowListSummary(name=found.shown_name, count=found.people),
    )


@routes.get("/allow-lists/{path:name}", auth=READ, response=AllowListDocument)
def get_allow_list(request: Request, name: Name, query: Query[AllowListPart]) -> AllowListDocument:
    """Get an allow-list."""
    return _present(request.auth, name, _teams(request.auth, query.installation))


@routes.put("/allow-lists/{path:name}", auth=WRITE, response=AllowListDocument)
def store_allow_list(request: Request, name: Name, body: AllowListToStore) -> AllowListDocument:
    """Store some teams' part of an allow-list.

    Other teams' parts stay as they are.
    """
    teams = _teams(request.auth, body.installation)
    # Always refuse an empty part, or the answer would reveal whether another team has one.
    if not (users := parse_users(body.text, TEXT)):
        raise UsageError("text names nobody")
    save_allow_list(name, reportable_teams(body.installation), users, by=request.auth.name)
    return _present(request.auth, name, teams)


@routes.post("/installations/{id}/resolve-logins", auth=WRITE, response=ResolvedAllowFile)
def resolve_allow_file(request: Request, id: Id, body: AllowFile) -> ResolvedAllowFile:
    """Give each login in an allow-list's text its user id, from GitHub.

    Nothing is stored.
    """
    team = request.auth.team(id)
    if sum(entry.user_id is None for entry in parse_allow_list(body.text, TEXT)) > MAX_LOOK_UPS:
        raise UsageError(f"text has over {MAX_LOOK_UPS} logins to look up: send them in parts")
    return ResolvedAllowFile(**resolve_logins(body.text, TEXT, team.pk, batch_limits())._asdict())


def _teams(caller: Caller, ids: list[int]) -> QuerySet[Installation]:
    """The named teams or, if none is named, all that the caller can see."""
    caller.teams().by_ids(ids)  # refuses a team that the caller cannot see
    return caller.teams().filter(pk__in=ids) if ids else caller.teams()


def _lists(caller: Caller) -> QuerySet[Any]:
    # Fold the case for a tied token, or it would reveal that another team made the list.
    return caller.allow_lists().annotate(shown_name=F("name_key" if caller.tied_to else "name"))


def _present(caller: Caller, name: str, teams: QuerySet[Installation]) -> AllowListDocument:
    found = one(_lists(caller).filter(name_key=name), f"allow-list {name!r}")
    users = allowed_users(found, teams)
    listed = teams.filter(pk__in=found.entries.values("installation"))
    return AllowListDocument(
        name=found.shown_name,
        count=len(users),
        installations=sorted(listed.values_list("pk", flat=True)),
        sha256=fingerprint(users),
        text=allow_list_text(found, teams),
    )
