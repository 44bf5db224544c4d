from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Annotated, Any, Literal, Self

from django.http import HttpResponse
from ninja import Query
from pydantic import ConfigDict, Field

from gate.allow_lists import MAX_USERS
from gate.document import Report
from gate.markdown.report import render
from gate.models import Pilot, SavedReport, TeamBy
from gate.report import build_report
from gate.rule import Verdict
from gate.saved import open_report, save_report
from gate.scope import Scope, resolve_scope
from gate.seal import D, Seal, Withdrawal, sealed_text, withdraw_saved
from graft.api.access import READ, WRITE, Caller, Request, one
from graft.api.errors import JSON
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routing import Date, Input, Routes, TeamIds, given, url_of
from pilots.lib.errors import UsageError
from pilots.lib.validation import Document, Id, Name

routes = Routes(tags=["Gate"])

MARKDOWN = "text/markdown"
OR_MARKDOWN: dict[str, Any] = {
    "responses": {200: {"content": {MARKDOWN: {"schema": {"type": "string"}}}}}
}


class ReportChoices(Input):
    installation: TeamIds = Field([], description="A team's installation id, once for each team.")
    pilot: Name | None = Field(None, description="Take what is not given from this pilot.")
    bot: Name | None = Field(None, description="By default, the only one that has cards.")
    since: Date | None = Field(None, description="The first day.")
    until: Date | None = Field(None, description="The first day left out. By default, today.")
    allow_list: Name | None = Field(None, description="Also count this list's people.")
    allow: Annotated[list[Id], Field(max_length=MAX_USERS)] = Field(
        [], description="The same, by user id."
    )
    team_by: TeamBy | None = Field(None, description="What counts as a team.")

    def scope(self, caller: Caller) -> Scope:
        if self.allow and self.allow_list:
            raise UsageError("give allow or allowList, not both")
        caller.named_teams(self.installation)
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


class Format(Input):
    format: Literal["json", "markdown"] = "json"

    def respond(
        self, document: D, markdown: Callable[[D], str], seal: Seal | None = None
    ) -> HttpResponse:
        """Respond with exactly the text that the command prints, and a saved report's seal."""
        kind = JSON if self.format == "json" else f"{MARKDOWN}; charset=utf-8"
        return HttpResponse(sealed_text(document, self.format, markdown, seal), kind)


class ReportQuery(Format, ReportChoices):
    pass


class ReportToSave(ReportChoices):
    model_config = ConfigDict(json_schema_extra={"examples": [{"pilot": "Autumn", "note": "Go"}]})

    note: Name | None = Field(None, description="What was decided.")


class ReasonToWithdraw(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"reason": "The wrong window"}]})

    reason: Name


class SealedReport(Report):
    saved: Seal


class SavedReportFilter(PagingByTeam):
    verdict: Verdict | None = None


class SavedReportDocument(Document):
    id: int
    url: str = Field(description="Where the report itself is.")
    installations: list[int]
    pilot: str | None
    bot: str | None
    since: date
    until: date
    verdict: Verdict
    note: str
    saved_by: str
    saved_at: datetime
    withdrawal: Withdrawal | None

    @classmethod
    def of(cls, request: Request, saved: SavedReport) -> Self:
        return cls(
            id=saved.pk,
            url=url_of(request, "get_saved_report", saved.pk),
            installations=sorted(team.pk for team in saved.teams.all()),
            **{key: saved.document[key] for key in ("pilot", "since", "until", "verdict")},
            bot=saved.document.get("bot"),
            **dict(Seal.of(saved)),
        )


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
    saver = f"API token {request.auth.token.name}"
    saved = save_report(body.scope(request.auth), saved_by=saver, note=body.note or "")
    shown = SavedReportDocument.of(request, saved)
    return HttpResponse(shown.model_dump_json(), JSON, 201, headers={"Location": shown.url})


@routes.get("/gate/saved-reports/{id}", auth=READ, response=SealedReport, openapi_extra=OR_MARKDOWN)
def get_saved_report(request: Request, id: Id, query: Query[Format]) -> HttpResponse:
    """Get a report as it was saved, with its note, who saved it and any withdrawal."""
    saved = one(request.auth.saved_reports().filter(pk=id), f"saved report {id}")
    return query.respond(open_report(saved), render, Seal.of(saved))


@routes.post("/gate/saved-reports/{id}/withdraw", auth=WRITE, response=SavedReportDocument)
def withdraw_saved_report(request: Request, id: Id, body: ReasonToWithdraw) -> SavedReportDocument:
    """Mark a saved report as withdrawn, for good. It stays in the record."""
    saved = one(request.auth.saved_reports().filter(pk=id), f"saved report {id}")
    withdraw_saved(saved, by=f"API token {request.auth.token.name}", reason=body.reason)
    return SavedReportDocument.of(request, saved)


@routes.get("/pilots", auth=READ, response=Page[PilotDocument])
def list_pilots(request: Request, query: Query[PagingByTeam]) -> Page[PilotDocument]:
    """List the pilots that a report can name."""
    team = query.team(request.auth)
    pilots = request.auth.pilots().filter(**given(teams=team))
    pilots = pilots.select_related("allow_list").prefetch_related("teams")
    return page(request, query, pilots, PilotDocument.of)
