"""A client for the REST API, two made-up teams with one of everything, and a call of each route."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import quote

from django.db import transaction
from django.test import Client

from gate.allow_lists import save_allow_list
from gate.compare.scope import resolve_compare_scope
from gate.models import Pilot
from gate.saved.comparisons import save_comparison
from gate.saved.reports import save_report
from gate.scope import resolve_scope
from graft.api.root import api
from graft.models import TokenScope
from graft.tokens import create_token
from incidents.models import Incident
from metrics.models import ReviewTimeRun
from metrics.rollup import roll_up
from pilots.jobs.queue import start_job
from pilots.lib.window import Window
from pilots.models import Installation
from tests.support import audits, review_times, rows
from tests.support.pilot import SINCE, UNTIL, voted_pull_requests

ROOT = "/api/v1"
DAYS = {"since": str(SINCE), "until": str(UNTIL)}
ACCOUNTS = {1: "acme", 2: "globex"}


def secret(scope, team=None):
    return create_token("test", TokenScope(scope), team and Installation.objects.by_id(team)).secret


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


class Caller:
    """`Caller("read", team=1).get("/jobs", state="done")`. With no scope it sends no token."""

    def __init__(self, scope=None, team=None):
        self.secret = scope and secret(scope, team)
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"} if scope else {})

    def send(self, method, path, body=None, **query):
        text = body if isinstance(body, bytes) else "" if body is None else json.dumps(body)
        url = path if path.startswith((ROOT, "http")) else ROOT + path
        return self.client.generic(method, url, text, "application/json", query_params=query)

    def get(self, path, **query):
        return self.send("GET", path, **query)

    def post(self, path, body=None, **query):
        return self.send("POST", path, body, **query)

    def call(self, call):
        method, path = routes()[call.route]
        name = quote(str(call.name or call.key))
        path = path.replace("{id}", str(call.key)).replace("{name}", name)
        return self.send(method, path, call.body, **call.query)


def error(response):
    return response.status_code, response.json()["error"]["message"]


def routes():
    """The method and path of each route, by its operation id."""
    return {
        operation["operationId"]: (method.upper(), path)
        for path, operations in api.get_openapi_schema()["paths"].items()
        for method, operation in operations.items()
    }


@dataclass
class Team:
    id: int
    account: str
    repository: int
    repository_name: str
    job: int
    report: int
    comparison: int
    run: int
    incident: str


def add_team(id, votes=6):
    """Its pilot and its allow-list are called after its account."""
    account, repository = ACCOUNTS[id], id * 10
    rows.load(
        rows.installation(id, account),
        rows.repository(repository, id, f"{account}/api"),
        *voted_pull_requests(votes, wrong=id, repositories=[repository]),
    )
    return furnish(id)


def furnish(id):
    """Give a stored team one of each thing that a route can name."""
    team = Installation.objects.by_id(id)
    repository = team.repositories.first()
    rows.load(
        rows.incident(repository=repository.pk, fix_pr=2),
        *review_times.run("baseline", review_times.approved(30, 60), repository=repository.pk),
    )
    audits.furnish(team.account, repository, Window(SINCE, UNTIL))
    roll_up([team], Window(SINCE, UNTIL))
    allow_list = save_allow_list(team.account, [team], {900 + id: f"friend{id}"})
    Pilot.objects.create(name=team.account, since=SINCE, allow_list=allow_list).teams.add(team)
    compared = resolve_compare_scope(installations=[id], since=SINCE, until=UNTIL)
    return Team(
        id,
        team.account,
        repository.pk,
        repository.full_name,
        job=start_job("rollup", id).pk,
        report=save_report(resolve_scope(pilot=team.account), saved_by="ann").pk,
        comparison=save_comparison(compared, saved_by="ann").pk,
        run=ReviewTimeRun.objects.filter(repository=repository).first().pk,
        incident=str(Incident.objects.get(repository=repository, fix_pr=2).pk),
    )


def share():
    """A pilot, an allow-list and a saved report that span both teams. Returns the report's id."""
    teams = list(Installation.objects.all())
    allow_list = save_allow_list("Both", teams, {900: "friend"})
    pilot = Pilot.objects.create(name="Both", since=SINCE, allow_list=allow_list)
    pilot.teams.set(teams)
    return save_report(resolve_scope(pilot="Both"), saved_by="ann").pk


@dataclass
class Call:
    route: str
    needs: str
    """`read`, `write`, `ingest` or `untied`."""
    key: object = None
    query: dict = field(default_factory=dict)
    body: object = None
    name: str = ""
    """For a path that has both an id and a name."""


def calls(team):
    """A valid call of each route, about this team."""
    of_team = {"installation": team.id}
    report = {"installation": [team.id], **DAYS}
    named = {"repository": team.repository_name}
    hours = {"schedule": "Mon-Fri 09:00-18:00 UTC"}
    card = rows.card(repository=team.repository, key="new")
    grade = {"repository": team.repository, "number": 9001, "finding": "f", "grader": "ann"}
    grade["grade"] = "wrong"
    purge = {"confirm": team.account, "evenIfActive": True}
    return [
        Call("get_report", "read", query=report),
        Call("get_comparison", "read", query=report),
        Call("list_saved_comparisons", "read", query=of_team),
        Call("add_saved_comparison", "write", body=report),
        Call("get_saved_comparison", "read", team.comparison),
        Call("withdraw_saved_comparison", "write", team.comparison, body={"reason": "Too soon"}),
        Call("list_audits", "read", query=of_team),
        Call("draw_an_audit", "write", body=report | {"name": "spring"}),
        Call("get_audit", "read", team.account),
        Call("get_audit_report", "read", team.account),
        Call("grade_a_finding", "write", team.account, body=grade),
        Call("list_saved_reports", "read", query=of_team),
        Call("add_saved_report", "write", body=report),
        Call("get_saved_report", "read", team.report),
        Call("withdraw_saved_report", "write", team.report, body={"reason": "Wrong window"}),
        Call("list_pilots", "read", query=of_team),
        Call("send_events", "ingest", body={"events": [card]}),
        Call("list_installations", "read"),
        Call("get_installation", "read", team.id),
        Call("enrol_installation", "write", team.id),
        Call("run_doctor", "read", team.id),
        Call("list_bots", "read", team.id),
        Call("store_bot", "write", team.id, name="unnamed", body={"seats": 3}),
        Call("remove_a_bot", "write", team.id, name="unnamed"),
        Call("list_app_accounts", "read", team.id),
        Call("list_repositories", "read", query=of_team),
        Call("get_repository", "read", team.repository),
        Call("discover_installations", "untied"),
        Call("sync_installation", "write", team.id),
        Call("sync_reviewers", "write", team.id, body={"since": DAYS["since"]}),
        Call("sweep_feedback", "write", team.id),
        Call("list_jobs", "read", query=of_team),
        Call("get_job", "read", team.job),
        Call("list_allow_lists", "read", query=of_team),
        Call("get_allow_list", "read", team.account),
        Call("store_allow_list", "write", "staff", body={"installation": [team.id], "text": "7"}),
        Call("resolve_allow_file", "write", team.id, body={"text": "ann:7"}),
        Call("list_incidents", "read", query=of_team),
        Call("add_incident", "write", body={**named, "culpritPr": 5, "occurredAt": rows.NOON}),
        Call("get_incident", "read", team.incident),
        Call(
            "edit_incident",
            "write",
            team.incident,
            body={**named, "occurredAt": rows.NOON, "fixPr": 2},
        ),
        Call("link_culprit", "write", team.incident, body={"culpritPr": 1}),
        Call("remove_incident", "write", team.incident),
        Call("list_baseline_runs", "read", query=of_team),
        Call("take_baseline_run", "write", body=named | DAYS),
        Call("get_baseline_run", "read", team.run),
        Call("delete_baseline_run", "write", team.run),
        Call("get_working_hours", "read", team.id),
        Call("set_working_hours", "write", team.id, body=hours),
        Call("clear_working_hours", "write", team.id),
        Call("list_daily_metrics", "read", query=report),
        Call("roll_up", "write", team.id),
        Call("check_policy", "read", body={"text": "version: 1"}),
        Call("export_installation", "untied", team.id),
        Call("purge_installation", "untied", team.id, body=purge),
        Call("list_purges", "untied", query=of_team),
    ]
