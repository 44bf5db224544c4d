from functools import partial
from typing import Annotated, Self

from django.http import HttpResponse
from ninja import Query
from pydantic import Field

from gate.compare.document import BotComparison
from gate.compare.markdown import render_markdown
from gate.compare.scope import CompareScope, resolve_compare_scope
from gate.compare.stored import compare_stored
from gate.models import SavedComparison
from gate.saved.comparisons import open_comparison, save_comparison
from gate.saved.details import SaveDetails, withdraw_saved
from graft.api.access import READ, WRITE, Caller, Request, one
from graft.api.formats import OR_MARKDOWN, Format
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routing import Input, RepositoryName, Routes, TeamIds, given, url_of, with_location
from graft.api.saved import ReasonToWithdraw, SavedSummary
from pilots.lib.validation import Day, Id, Name

routes = Routes(tags=["Compare"])


class CompareChoices(Input):
    installation: TeamIds = Field(description="A team's installation id, once for each team.")
    since: Day = Field(description="Pull requests opened from this day.")
    until: Day | None = Field(None, description="And before this one. By default, today.")
    bot: Annotated[list[Name], Field(max_length=100)] = Field(
        [], description="Compare only these. By default, every bot that was active."
    )
    repo: Annotated[list[RepositoryName], Field(max_length=500)] = Field(
        [], description="Only these repositories, each as `OWNER/NAME`."
    )

    def scope(self, caller: Caller) -> CompareScope:
        caller.teams().by_ids(self.installation)  # refuses a team that the caller cannot see
        return resolve_compare_scope(
            installations=self.installation,
            since=self.since,
            until=self.until,
            bots=self.bot,
            repositories=self.repo,
        )


class CompareQuery(Format, CompareChoices):
    pass


class ComparisonToSave(CompareChoices):
    note: Name | None = Field(None, description="What was decided.")


class ComparisonAsSaved(BotComparison):
    saved: SaveDetails


class SavedComparisonDocument(SavedSummary):
    answer: str

    @classmethod
    def of(cls, request: Request, saved: SavedComparison) -> Self:
        url = url_of(request, "get_saved_comparison", saved.pk)
        return cls.build(url, saved, answer=saved.wording["answer"][0])


@routes.get("/compare", auth=READ, response=BotComparison, openapi_extra=OR_MARKDOWN)
def get_comparison(request: Request, query: Query[CompareQuery]) -> HttpResponse:
    """Say which review bot is ahead, from what became of its findings.

    The answer is 200 also while collection is incomplete. Then `incomplete` says why, and no bot
    is ranked.
    """
    return query.respond(compare_stored(query.scope(request.auth)), render_markdown)


@routes.get("/saved-comparisons", auth=READ, response=Page[SavedComparisonDocument])
def list_saved_comparisons(
    request: Request, query: Query[PagingByTeam]
) -> Page[SavedComparisonDocument]:
    """List saved comparisons, newest first."""
    team = query.team(request.auth)
    rows = request.auth.saved_comparisons().filter(**given(teams=team)).prefetch_related("teams")
    return page(request, query, rows, partial(SavedComparisonDocument.of, request))


@routes.post("/saved-comparisons", auth=WRITE, response={201: SavedComparisonDocument})
def add_saved_comparison(request: Request, body: ComparisonToSave) -> HttpResponse:
    """Save a comparison as the unchangeable record of a decision."""
    saved = save_comparison(
        body.scope(request.auth), saved_by=request.auth.name, note=body.note or ""
    )
    return with_location(201, SavedComparisonDocument.of(request, saved))


@routes.get(
    "/saved-comparisons/{id}", auth=READ, response=ComparisonAsSaved, openapi_extra=OR_MARKDOWN
)
def get_saved_comparison(request: Request, id: Id, query: Query[Format]) -> HttpResponse:
    """Get a comparison as it was saved, with its note, who saved it and any withdrawal."""
    saved = one(request.auth.saved_comparisons().filter(pk=id), f"saved comparison {id}")
    return query.respond(open_comparison(saved), render_markdown, SaveDetails.of(saved))


@routes.post("/saved-comparisons/{id}/withdraw", auth=WRITE, response=SavedComparisonDocument)
def withdraw_saved_comparison(
    request: Request, id: Id, body: ReasonToWithdraw
) -> SavedComparisonDocument:
    """Mark a saved comparison as withdrawn, for good. It stays in the record."""
    saved = one(request.auth.saved_comparisons().filter(pk=id), f"saved comparison {id}")
    withdraw_saved(saved, by=request.auth.name, reason=body.reason)
    return SavedComparisonDocument.of(request, saved)
