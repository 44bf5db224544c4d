from datetime import date
from functools import partial
from typing import Annotated, Self

from django.http import HttpResponse
from ninja import Query
from pydantic import ConfigDict, Field

from gate.allow_lists import MAX_USERS
from gate.document import Report
from gate.markdown.report import render
from gate.models import Pilot, SavedReport, TeamBy
from gate.report import build_report
from gate.rule import Verdict
from gate.saved.details import SaveDetails, withdraw_saved
from gate.saved.reports import open_report, save_report
from gate.scope import Scope, resolve_scope
from graft.api.access import READ, WRITE, Caller, Request, one
from graft.api.formats import OR_MARKDOWN, Format
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routing import Input, Routes, TeamIds, given, url_of, with_location
from graft.api.saved import ReasonToWithdraw, SavedSummary
from pilots.lib.errors import UsageError
from pilots.lib.validation import Day, Document, Id, Name

routes = Routes(tags=["Gate"])


class ReportChoices(Input):
    installation: TeamIds = Field([], description="A team's installation id, once for each team.")
    pilot: Name | None = Field(None, description="Take what is not given from this pilot.")
    bot: Name | None = Field(None, description="By default, the only one that has cards.")
    since: Day | None = Field(None, description="The first day.")
    until: Day | None = Field(None, description="The first day left out. By default, today.")
    allow_list: Name | None = Field(None, description="Also count this list's people.")
    allow: Annotated[list[Id], Field(max_length=MAX_USERS)] = Field(
        [], description="The same, by user id."
    )
    team_by: TeamBy | None = Field(None, description="What counts as a team.")

    def scope(self, caller: Caller) -> Scope:
        if self.allow and self.allow_list:
            raise UsageError("give allow or allowList, not both")
        caller.teams().by_ids(self.installation)  # refuses a team that the caller cannot see
        if self.pilot:
            one(caller.pilots().filter(name_key=self.pilot), f"pilot {self.pilot!r}")
        if name := self.allow_list:
            one(caller.allow_lists().filter(name_key=name), f"allow-list {name!r}")
        return resolve_scope(
            installations=self.installation,
            since=self.since,
            until=self.until,
            allow_list=self.allow_list,
            allowed=self.allow or None,
            team_by=self.team_by,
            pilot=self.pilot,
            bot=self.bot,
        )


class ReportQuery(Format, ReportChoices):
    pass


class ReportToSave(ReportChoices):
    model_config = ConfigDict(json_schema_extra={"examples": [{"pilot": "Autumn", "note": "Go"}]})

    note: Name | None = Field(None, description="What was decided.")


class ReportAsSaved(Report):
    saved: SaveDetails


class SavedReportFilter(PagingByTeam):
    verdict: Verdict | None = None


class SavedReportDocument(SavedSummary):
    pilot: str | None
    bot: str | None
    verdict: Verdict

    @classmethod
    def of(cls, request: Request, saved: SavedReport) -> Self:
        heading = {key: saved.document.get(key) for key in ("pilot", "bot", "verdict")}
        return cls.build(url_of(request, "get_saved_report", saved.pk), saved, **heading)


class PilotDocument(Document):
    name: str
    installations: list[int]
    bot: str | None
    since: date
    until: date | None
    allow_list: str | None
    team_by: TeamBy

    @classmethod
    def of(cls, pilot: Pilot) -> Self:
        return cls.from_row(
            pilot,
            installations=sorted(team.pk for team in pilot.teams.all()),
            bot=pilot.bot or None,
            allow_list=pilot.allow_list.name if pilot.allow_list else None,
        )


@routes.get("/gate/report", auth=READ, response=Report, openapi_extra=OR_MARKDOWN)
def get_report(request: Request, query: Query[ReportQuery]) -> HttpResponse:
    """Say PASS, FAIL or INSUFFICIENT DATA from reviewers' votes.

    Name a pilot, or at least one installation and `since`. The answer is 200 for every verdict.
    """
    return query.respond(build_report(query.scope(request.auth)), render)


@routes.get("/gate/saved-reports", auth=READ, response=Page[SavedReportDocument])
def list_saved_reports(
    request: Request, query: Query[SavedReportFilter]
) -> Page[SavedReportDocument]:
    """List saved reports, newest first."""
    team = query.team(request.auth)
    reports = request.auth.saved_reports().filter(
        **given(teams=team, document__verdict=query.verdict)
    )
    present = partial(SavedReportDocument.of, request)
    return page(request, query, reports.prefetch_related("teams"), present)


@routes.post("/gate/saved-reports", auth=WRITE, response={201: SavedReportDocument})
def add_saved_report(request: Request, body: ReportToSave) -> HttpResponse:
    """Save a report as the unchangeable record of a decision."""
    saved = save_report(body.scope(request.auth), saved_by=request.auth.name, note=body.note or "")
    return with_location(201, SavedReportDocument.of(request, saved))


@routes.get(
    "/gate/saved-reports/{id}", auth=READ, response=ReportAsSaved, openapi_extra=OR_MARKDOWN
)
def get_saved_report(request: Request, id: Id, query: Query[Format]) -> HttpResponse:
    """Get a report as it was saved, with its note, who saved it and any withdrawal."""
    saved = one(request.auth.saved_reports().filter(pk=id), f"saved report {id}")
    return query.respond(open_report(saved), render, SaveDetails.of(saved))


@routes.post("/gate/saved-reports/{id}/withdraw", auth=WRITE, response=SavedReportDocument)
def withdraw_saved_report(request: Request, id: Id, body: ReasonToWithdraw) -> SavedReportDocument:
    """Mark a saved report as withdrawn, for good. It stays in the record."""
    saved = one(request.auth.saved_reports().filter(pk=id), f"saved report {id}")
    withdraw_saved(saved, by=request.auth.name, reason=body.reason)
    return SavedReportDocument.of(request, saved)


@routes.get("/pilots", auth=READ, response=Page[PilotDocument])
def list_pilots(request: Request, query: Query[PagingByTeam]) -> Page[PilotDocument]:
    """List the pilots that a report can name."""
    team = query.team(request.auth)
    pilots = request.auth.pilots().filter(**given(teams=team))
    pilots = pilots.select_related("allow_list").prefetch_related("teams")
    return page(request, query, pilots, PilotDocument.of)
