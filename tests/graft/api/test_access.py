"""Every route, with no token, each scope and another team's token."""

import pytest
from django.urls import get_resolver

from gate.allow_lists import save_allow_list
from graft.models import Token
from graft.tokens import revoke_tokens
from pilots.jobs.queue import start_job
from pilots.models import Installation
from pilots.purge.operations import begin_purge, finish_purge
from tests.support.api import DAYS, Call, Caller, add_team, calls, error, routes, share, undone

ABOUT_NO_TEAM = {"list_installations", "check_policy"}


def statuses(caller, some_calls):
    found = {}
    for call in some_calls:
        with undone():
            status = caller.call(call).status_code
        found[call.route] = "ok" if status < 300 else status
    return found


def test_these_tests_know_every_route(acme):
    assert sorted(call.route for call in calls(acme)) == sorted(routes())
    served = get_resolver().namespace_dict["api"][1].url_patterns
    assert {url.name for url in served} - set(routes()) == {
        "api-root",
        "openapi-json",
        "openapi-view",
    }


def test_no_route_answers_without_a_token_in_force(acme, admin_user):
    revoked, mistaken, logged_in = Caller("write"), Caller(), Caller()
    revoke_tokens(Token.objects.all())
    mistaken.client.defaults["HTTP_AUTHORIZATION"] = "Bearer graft_" + "0" * 64
    logged_in.client.force_login(admin_user)
    for caller in (Caller(), revoked, mistaken, logged_in):
        assert statuses(caller, calls(acme)) == dict.fromkeys(routes(), 401)
    assert Caller().get("/jobs")["WWW-Authenticate"] == "Bearer"


@pytest.mark.parametrize(
    ("scope", "team", "may"),
    [
        ("read", None, {"read"}),
        ("read", 1, {"read"}),
        ("write", None, {"read", "write", "untied"}),
        ("write", 1, {"read", "write"}),
        ("ingest", 1, {"ingest"}),
    ],
)
def test_a_scope_opens_its_own_routes_and_no_others(acme, scope, team, may):
    expected = {call.route: "ok" if call.needs in may else 403 for call in calls(acme)}
    assert statuses(Caller(scope, team), calls(acme)) == expected


def test_another_teams_token_is_refused_by_every_route(acme):
    add_team(2)
    theirs = [call for call in calls(acme) if call.route not in ABOUT_NO_TEAM]
    assert statuses(Caller("write", team=2), theirs) == {
        call.route: 404 if call.needs in ("read", "write") else 403 for call in theirs
    }
    assert statuses(Caller("ingest", team=2), theirs)["send_events"] == 422


def answers(callers, some_calls):
    found = []
    for call in some_calls:
        with undone():
            response = callers[call.needs == "ingest"].call(call)
        body = response.json() if response.content else {}
        if response.status_code in (201, 202):  # a new row's id and times differ on each try
            body = {k: v for k, v in body.items() if k not in ("id", "url") and k[-2:] != "At"}
        if call.route.startswith("withdraw_") and response.status_code == 200:
            del body["withdrawal"]["withdrawnAt"]  # so does the time of a withdrawal
        found.append((call, response.status_code, body))
    return found


def test_a_tied_token_gets_the_same_answers_as_if_no_other_team_were_stored(acme):
    callers = Caller("write", team=1), Caller("ingest", team=1)
    own = {"installation": [1], **DAYS}
    part = {"installation": [1], "text": "7"}
    save_allow_list("both", Installation.objects.all(), {900: "friend"})
    with undone():
        globex = add_team(2)
        shared_report = share()
        save_allow_list("both", Installation.objects.filter(pk=2), {900: "spy", 77: "theirs"})
        save_allow_list("STAFF", Installation.objects.filter(pk=2), {77: "theirs"})
        teamless_job = start_job("purge", None, {"installation": 2})
        tries = [
            *calls(acme),
            *calls(globex),
            *(Call(route, "read") for route in routes() if route.startswith("list_")),
            *(Call("get_report", "read", query={"pilot": name}) for name in ("globex", "Both")),
            *(
                Call("add_saved_report", "write", body={"pilot": name})
                for name in ("globex", "Both")
            ),
            Call("get_report", "read", query={"pilot": "Both", **own}),
            Call("get_report", "read", query={"pilot": "acme", "installation": 2}),
            Call("get_report", "read", query={**own, "installation": [1, 2, 3]}),
            Call("get_report", "read", query={**own, "allowList": "globex"}),
            Call("get_report", "read", query={**own, "allowList": "both"}),
            Call("get_saved_report", "read", shared_report),
            Call("get_job", "read", teamless_job.pk),
            Call("get_allow_list", "read", "both"),
            Call("get_allow_list", "read", "both", {"installation": 2}),
            Call("store_allow_list", "write", "globex", body=part),
            Call("store_allow_list", "write", "globex", body=part | {"text": "# nobody"}),
            Call("list_installations", "read", query={"account": "globex"}),
            Call("list_repositories", "read", query={"fullName": "globex/api"}),
            Call("list_incidents", "read", query={"repository": "globex/api"}),
            Call("list_baseline_runs", "read", query={"repository": "globex/api"}),
            Call("list_daily_metrics", "read", query=DAYS),
        ]
        beside_another = answers(callers, tries)
    assert beside_another == answers(callers, tries)


def test_a_shared_report_stays_hidden_once_the_other_team_is_purged(acme, operator):
    add_team(2)
    shared = f"/gate/saved-reports/{share()}"
    begin_purge(Installation.objects.by_id(2), "globex", even_if_active=True)
    finish_purge(2)
    assert operator.get(shared).json()["accuracy"]["n"] == 12
    assert Caller("read", team=1).get(shared).status_code == 404


def test_a_refusal_names_the_scope_that_is_needed(acme):
    assert error(Caller("write", team=1).post("/installations/1/purge")) == (
        403,
        "this needs a write token that is not tied to an installation",
    )
