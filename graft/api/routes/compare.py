from typing import Annotated, Literal

from django.http import HttpResponse
from ninja import Query
from pydantic import Field

from gate.compare.document import BotComparison
from gate.compare.markdown import render_markdown
from gate.compare.scope import CompareScope, resolve_compare_scope
from gate.compare.stored import compare_stored
from graft.api.access import READ, Caller, Request
from graft.api.errors import JSON
from graft.api.routes.reports import MARKDOWN, OR_MARKDOWN
from graft.api.routing import Date, Input, RepositoryName, Routes, TeamIds
from pilots.lib.validation import Name

routes = Routes(tags=["Compare"])


class CompareChoices(Input):
    installation: TeamIds = Field(description="A team's installation id, once for each team.")
    since: Date = Field(description="Pull requests opened from this day.")
    until: Date | None = Field(None, description="And before this one. By default, today.")
    bot: Annotated[list[Name], Field(max_length=100)] = Field(
        [], description="Compare only these. By default, every bot that was active."
    )
    repo: Annotated[list[RepositoryName], Field(max_length=500)] = Field(
        [], description="Only these repositories, each as `OWNER/NAME`."
    )

    def scope(self, caller: Caller) -> CompareScope:
        caller.named_teams(self.installation)
        return resolve_compare_scope(
            installations=self.installation,
            since=self.since,
            until=self.until,
            bots=self.bot,
            repositories=self.repo,
        )


class CompareQuery(CompareChoices):
    format: Literal["json", "markdown"] = "json"


@routes.get("/compare", auth=READ, response=BotComparison, openapi_extra=OR_MARKDOWN)
def get_comparison(request: Request, query: Query[CompareQuery]) -> HttpResponse:
    """Say which review bot is ahead, from what became of its findings.

    The answer is 200 also while collection is incomplete. Then `incomplete` says why, and no bot
    is ranked.
    """
    comparison = compare_stored(query.scope(request.auth))
    if query.format == "markdown":
        return HttpResponse(render_markdown(comparison), f"{MARKDOWN}; charset=utf-8")
    return HttpResponse(comparison.as_json(), JSON)
