"""A team's page: its health, daily charts and jobs."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from graft.console import charts
from graft.console.bot_list import RECENT_DAYS, account_rows, bot_rows
from graft.console.buttons import BUTTONS, why_job_cannot_run
from graft.console.pages import page, record, require, url_of
from graft.console.tags import usd
from metrics.counts import Counts
from metrics.rollup import daily_counts
from pilots.doctor.diagnosis import diagnose
from pilots.jobs.kinds import job_kinds
from pilots.jobs.queue import start_job
from pilots.lib.window import Window, today
from pilots.models import Installation
from pilots.models.spend import to_usd

CHART_DAYS = 28
MAX_JOBS = 6
MAX_REPOSITORIES = 25


def show(request: HttpRequest, team: Installation, state: str) -> HttpResponse:
    if not team.has_enrolled:
        return page(request, "team_listed", str(team), team=team, state=state)
    jobs = list(team.jobs.order_by("-pk")[:MAX_JOBS])
    return page(
        request,
        "team",
        str(team),
        team=team,
        state=state,
        diagnosis=diagnose(team),
        bots=bot_rows(team),
        accounts=account_rows(team),
        recent_days=RECENT_DAYS,
        charts=_charts(team),
        chart_days=CHART_DAYS,
        repositories=list(team.repositories.active()[:MAX_REPOSITORIES]),
        jobs=jobs,
        is_busy=any(not job.finished_at for job in jobs),
        buttons=[(button, why_job_cannot_run(team, button.kind)) for button in BUTTONS],
        unreadable=why_job_cannot_run(team, "baseline"),
    )


@require_POST
def start(request: HttpRequest, team: Installation) -> HttpResponse:
    require(request, "pilots.add_job")
    if request.POST.get("kind") not in [button.kind for button in BUTTONS]:
        raise BadRequest("unknown kind of job")
    kind = job_kinds()[request.POST["kind"]]
    if why_not := why_job_cannot_run(team, kind.name):
        messages.error(request, why_not)
    else:
        days = {"since": str(_window().since), "until": str(_window().until)}
        arguments: dict[str, Mapping[str, object]] = {"rollup": days, "sweep": {"full": True}}
        start_job(kind.name, team.pk, arguments.get(kind.name))
        record(request, team, f"Started a job: {kind.name}.")
        messages.success(request, f"Started: {kind.label}.")
    return redirect(url_of(team))


def _window() -> Window:
    return Window(today() - timedelta(CHART_DAYS), today())


def _charts(team: Installation) -> list[charts.Columns]:
    window = _window()
    counted = {day.day: day.counts for day in daily_counts([team], window)}
    if not counted:
        return []
    days = {day: counted.get(day, Counts()) for day in window.dates()}

    def chart(
        title: str,
        series: Sequence[str],
        values: Callable[[Counts], Sequence[float]],
        show: Callable[[float], str] = "{:,.0f}".format,
    ) -> charts.Columns:
        return charts.columns(title, series, {day: values(c) for day, c in days.items()}, show)

    drawn = [
        chart(
            "Pull requests opened",
            ["By agents", "By others"],
            lambda c: [c.prs_opened_agent, c.prs_opened - c.prs_opened_agent],
        ),
        chart("Cards", ["Unavailable", "Usable"], lambda c: [c.cards_unavailable, c.cards_ok]),
        chart(
            "Pull requests merged",
            ["Policy would approve", "The rest"],
            lambda c: [c.merged_would_approve, max(0, c.prs_merged - c.merged_would_approve)],
        ),
    ]
    # A watched bot reports no calls. Leave the chart out, or it would suggest the bot is free.
    if any(counts.cost_nanos for counts in days.values()):
        drawn.append(
            chart(
                "Cost in USD",
                ["Priced calls"],
                lambda c: [float(to_usd(c.cost_nanos))],
                lambda amount: usd(Decimal(str(amount))),
            )
        )
    return drawn
