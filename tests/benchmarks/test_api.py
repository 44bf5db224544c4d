"""Each route of the REST API, in this process. MB is the most that the request allocated."""

import tracemalloc
from functools import partial

import pytest

from gate.allow_lists import save_allow_list
from gate.models import SavedReport
from metrics.models import ReviewTimeRun
from metrics.rollup import roll_up
from pilots.events.schema import MAX_EVENTS
from pilots.lib.wording import counted
from pilots.models import Installation, Job
from tests.support import bulk, review_times, rows
from tests.support.api import Caller, calls, furnish, routes, undone
from tests.support.measure import cost_of_call, scaled

MOST_SECONDS = 0.3
MOST_MEGABYTES = 50
OTHER_SECONDS = {"send_events": 1} | dict.fromkeys(
    # These read all of a team's votes or pull requests. The report and the comparison have
    # benchmarks of their own, which hold them to a target.
    [
        "get_report",
        "add_saved_report",
        "get_comparison",
        "add_saved_comparison",
        "export_installation",
    ]
)


def fill(votes):
    bulk.fill(votes)
    listed = votes // 50
    acme = furnish(1)
    team = Installation.objects.by_id(1)
    roll_up([team], bulk.WINDOW)
    save_allow_list(acme.account, [team], {n + 1: f"user{n}" for n in range(listed)})
    rows.load(
        *(rows.incident(repository=acme.repository, fix_pr=n + 10) for n in range(listed)),
        *review_times.run(
            "shadow", review_times.approved(*range(listed)), repository=acme.repository
        ),
    )
    acme.run = ReviewTimeRun.objects.get(period="shadow").pk
    Job.objects.bulk_create(
        Job(installation=team, kind="sync", key=str(n), state="done") for n in range(listed * 10)
    )
    document = SavedReport.objects.get().document
    for _ in range(100):
        SavedReport.objects.create(document=document, saved_by="ann").teams.add(team)
    return acme


def full_batch(repository):
    kinds = [rows.card, rows.display, partial(rows.vote, source="button"), rows.spend, rows.verdict]
    numbers = range(10**6, 10**6 + MAX_EVENTS // len(kinds))
    return {"events": [kind(n, repository=repository) for n in numbers for kind in kinds]}


def send(caller, call):
    response = caller.call(call)
    assert response.status_code < 300, response.text
    for _ in getattr(response, "streaming_content", ()):
        pass


def cost_of_route(caller, call):
    """Each try is undone, so that a write is measured as the first of its kind."""
    request = partial(send, caller, call)
    costs = []
    for _ in range(1 if call.route == "export_installation" else 3):
        with undone():
            costs.append(cost_of_call(request, repeat=1))
    best = min(costs, key=lambda cost: cost.seconds)
    with undone():
        best.megabytes = peak_megabytes(request)
    return best


def peak_megabytes(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("votes", [scaled(10_000), scaled(100_000)])
def test_each_route(db, figures, votes):
    acme = fill(votes)
    operator, bot = Caller("write"), Caller("ingest", team=1)
    for caller in (operator, bot):
        caller.get("/jobs")  # a token's first use is noted
    days = {"since": str(bulk.WINDOW.since), "until": str(bulk.WINDOW.until)}
    missed = []
    for call in calls(acme):
        size = counted(votes, "vote")
        if call.route == "send_events":
            call.body, size = full_batch(acme.repository), counted(MAX_EVENTS, "event")
        elif call.route in ("get_report", "list_daily_metrics", "add_saved_report"):
            (call.body or call.query).update(days, installation=[1, 2])

        cost = cost_of_route(bot if call.needs == "ingest" else operator, call)

        seconds = OTHER_SECONDS.get(call.route, MOST_SECONDS)
        target = f"under {f'{seconds} s and ' if seconds else ''}{MOST_MEGABYTES} MB"
        figures(" ".join(routes()[call.route]), size, cost, target)
        if cost.megabytes >= MOST_MEGABYTES or (seconds and cost.seconds >= seconds):
            missed.append(call.route)
    assert missed == []
