"""A whole pilot through `graft serve`, from what happens on GitHub to the gate's verdict."""

import threading
from datetime import timedelta

import pytest
import requests
from django.db import connection
from django.utils.module_loading import import_string
from django_q.models import Schedule

from pilots.lib.window import midnight
from pilots.models import Change, Job, Vote
from pilots.models.changes import NEEDS_READ
from tests.support import rows
from tests.support.github.server import HANG_UP
from tests.support.live import CARD, WORKING, ago, card_source, delivery, news_of
from tests.support.processes import eventually

PRIVATE = "zq-private-text"
START = midnight(ago(days=25).date())
PULLS = 60
# Each pull request has three reviewers who vote on its last card, and two of those 180 votes are
# down. Six pull requests had an earlier card, with one complaint each: 178 up and 8 down.
EXPECTED = {
    "verdict": "PASS",
    "accuracy": {"up": 178, "down": 8, "prs": 60, "voters": 12, "days": 20},
    "droppedVotes": {"cardNotOk": 0, "author": 60, "botOrAgent": 60, "notReviewer": 60},
    "coverage": {"prs": 60, "cards": 60, "provenance": 60},
}


def at(pull, minutes):
    return pull.created_at + timedelta(minutes=minutes)


def open_pull_request(github, repository, n):
    """Its card is showing, and only the thumbs that came before that card have been given."""
    people = list(repository.roles)
    reviewers = [people[(n // 2 + step) % 6] for step in range(3)]
    text = {"title": PRIVATE, "body": PRIVATE, "labels": [PRIVATE]}
    pull = repository.pull(at=START + timedelta(days=n % 20, hours=9), **text)
    pull.push(f"{PRIVATE}\n\nGraft-Agent: claude" if n % 3 else PRIVATE, PRIVATE, at(pull, 1))
    card = pull.comment(github.bot("lint"), f"{WORKING} {PRIVATE}", at(pull, 2))
    card.react(reviewers[1], "-1", at(pull, 3))
    if n % 10 == 0:
        card.edit(f"{CARD} wrong {PRIVATE}", at(pull, 4))
        card.react(reviewers[0], "-1", at(pull, 5))
    card.edit(f"{CARD} {PRIVATE}", at(pull, 6))
    pull.comment(reviewers[0], f"> {CARD} {PRIVATE}", at(pull, 7)).react(reviewers[1], "-1")
    pull.request_review(reviewers[0], at(pull, 8))
    for reviewer in reviewers[1:]:
        pull.review(reviewer, at=at(pull, 9), body=PRIVATE)
    return pull, card, reviewers


def vote(github, n, pull, card, reviewers):
    card.reactions.clear()  # the complaints about the cards that were replaced are withdrawn
    card.react(github.bot("lint"), "+1", at(pull, 10))
    for outsider in (github.bot("lint"), pull.author, github.user("passer-by")):
        card.react(outsider, "-1", at(pull, 11))
    for reviewer in reviewers:
        wrong = n in (1, 2) and reviewer is reviewers[2]
        card.react(reviewer, "-1" if wrong else "+1", at(pull, 12))


def run_schedules(*names):
    """Do now what the server's stored schedules would do at their time."""
    for name in names:
        import_string(Schedule.objects.get(name=name).func)(name)


def settle():
    eventually(lambda: not Job.objects.filter(finished_at=None).exists(), timeout=240)
    assert list(Job.objects.exclude(state="done").values_list("kind", "outcome")) == []


def everything_stored():
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            yield repr(cursor.fetchall())


@pytest.mark.parametrize("way", ["webhooks", "no webhooks", "killed part-way"])
def test_github_alone_brings_the_gate_to_its_verdict(github, processes, graft, way):
    not_now = f"0 0 1 {(START.month + 5) % 12 + 1} *"
    schedules = dict.fromkeys(["GRAFT_SYNC_CRON", "GRAFT_FEEDBACK_POLL_CRON"], not_now)
    processes.env |= github.env | schedules | {"GRAFT_WEB_WORKERS": "1"}
    if way == "no webhooks":
        processes.env["GITHUB_WEBHOOK_SECRET"] = ""
    repositories = [github.team(n, f"team{n}").repository(n * 10) for n in (1, 2)]
    for repository in repositories:
        for n in range(6):
            repository.member(f"{repository.team.account}-member{n}")
    server = processes.serve()
    for team in (1, 2):
        assert graft("graft_pilot_enrol", "--installation", team).code == 0
        rows.load(card_source(team))
    settle()

    opened = [open_pull_request(github, repositories[n % 2], n) for n in range(PULLS)]
    reading, killed = threading.Event(), threading.Event()

    def until_killed(request):
        reading.set()
        killed.wait(240)
        return HANG_UP

    def kill_and_restart():
        assert reading.wait(240)
        server.kill()
        killed.set()
        github.faults.clear()
        return processes.serve()

    if way == "killed part-way":
        # By then the pull requests are stored, and their cards are not.
        github.fail(until_killed, when="userContentEdits", times=99)
    if way == "no webhooks":
        run_schedules("discover", "sync")
    else:
        news = [delivery(news_of(pull), form=pull.number % 2) for pull, _, _ in opened]
        for body, headers in [*reversed(news), *news[:5]]:
            requests.post(f"{server.url}/webhooks/github", body, headers=headers).raise_for_status()
    if way == "killed part-way":
        server = kill_and_restart()
    settle()
    assert not Change.objects.filter(NEEDS_READ).exists()
    assert Vote.objects.count() == 6

    for n, parts in enumerate(opened):
        vote(github, n, *parts)
    if way == "killed part-way":
        reading.clear()
        killed.clear()
        github.fail(until_killed, when="reactions(", times=99, after=1)
    run_schedules("sweep")
    if way == "killed part-way":
        server = kill_and_restart()
    settle()

    teams = ["--installation", 1, "--installation", 2]
    report = graft("graft_gate_report", *teams, "--since", START.date(), "--json").json()
    report["accuracy"] = {key: report["accuracy"][key] for key in EXPECTED["accuracy"]}
    assert {key: report[key] for key in EXPECTED} == EXPECTED
    assert github.writes == []
    logs = [running.output() for running in processes.started]
    assert not any(PRIVATE in text for text in [*everything_stored(), *logs])
    assert not any("Traceback" in log or "ghs_" in log for log in logs)
