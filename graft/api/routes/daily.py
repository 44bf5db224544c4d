from django.http import HttpResponse
from ninja import Query
from pydantic import Field

from gate.bot_on_trial import choose_trial
from gate.scope import reportable_teams
from graft.api.access import READ, WRITE, Request
from graft.api.paging import Page, Paging, page
from graft.api.routes.jobs import ACCEPTED, accepted
from graft.api.routing import Input, Routes, TeamIds
from metrics.rollup import (
    NIGHTLY_DAYS,
    DayCounts,
    daily_counts,
    daily_counts_of_bot,
    nightly_window,
)
from pilots.jobs.queue import start_job
from pilots.lib.validation import Day, Id, Name
from pilots.lib.window import Window

routes = Routes(tags=["Daily metrics"])


class DaysToCount(Input):
    since: Day | None = Field(None, description=f"By default, {NIGHTLY_DAYS} days before until.")
    until: Day | None = Field(None, description="The first day left out. By default, today.")

    def window(self) -> Window:
        return nightly_window(self.since, self.until)


class DayFilter(Paging, DaysToCount):
    installation: TeamIds = Field([], description="By default, every enrolled team.")
    bot: Name | None = Field(None, description="Only this bot and its repositories.")


@routes.get("/metrics/daily", auth=READ, response=Page[DayCounts])
def list_daily_metrics(request: Request, query: Query[DayFilter]) -> Page[DayCounts]:
    """List the teams' counters, added up by day, oldest first.

    A day that has not been rolled up is left out. With `bot`, each active day is counted afresh.
    """
    caller = request.auth
    teams = caller.teams().by_ids(query.installation) or list(caller.teams().enrolled())
    window = query.window()
    if query.bot:
        trial = choose_trial(teams, window, query.bot)
        days = daily_counts_of_bot(trial.bots, list(trial.repositories().in_bulk()), window)
    else:
        days = daily_counts(teams, window)
    return page(request, query, days, lambda day: day)


@routes.post("/installations/{id}/rollup", auth=WRITE, response=ACCEPTED)
def roll_up(request: Request, id: Id, body: DaysToCount | None = None) -> HttpResponse:
    """Recount a team's daily counters."""
    [team] = reportable_teams([request.auth.team(id).pk])
    window = (body or DaysToCount()).window()
    days = {"since": str(window.since), "until": str(window.until)}
    return accepted(request, start_job("rollup", team.pk, days))
