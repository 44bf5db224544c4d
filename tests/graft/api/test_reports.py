from unittest.mock import ANY

import pytest

from gate.allow_lists import save_allow_list
from gate.models import Pilot
from pilots.models import Installation
from tests.support import rows
from tests.support.api import DAYS, Caller, error
from tests.support.pilot import FLAGS, SINCE, UNTIL, load_pilot

BOTH = {"installation": [1, 2], **DAYS}
OUTSIDER = 900


@pytest.fixture
def pilot(db):
    load_pilot()
    rows.load(rows.vote(2, user_id=OUTSIDER, verdict="down"))
    teams = list(Installation.objects.all())
    staff = save_allow_list("Staff", teams, {OUTSIDER: "zoe"})
    plan = Pilot.objects.create(name="Autumn", since=SINCE, allow_list=staff, team_by="repository")
    plan.teams.set(teams)


def test_the_api_and_the_command_give_the_same_report(pilot, graft, tmp_path):
    allow_file = tmp_path / "allow.txt"
    allow_file.write_text(f"{OUTSIDER}\n")
    reader = Caller("read")
    seen = []
    for query, flags in [
        (BOTH, FLAGS),
        (BOTH | {"installation": 1}, ["--installation", 1, *FLAGS[4:]]),
        (BOTH | {"teamBy": "repository"}, [*FLAGS, "--team-by", "repository"]),
        (BOTH | {"team_by": "Repository"}, [*FLAGS, "--team-by", "repository"]),
        (BOTH | {"allowList": "staff"}, [*FLAGS, "--allow-list", "staff"]),
        (BOTH | {"allow": OUTSIDER}, [*FLAGS, "--allow-file", allow_file]),
        ({"pilot": "autumn", "until": UNTIL}, ["--pilot", "autumn", "--until", UNTIL]),
    ]:
        as_json = reader.get("/gate/report", **query)
        as_markdown = reader.get("/gate/report", **query, format="markdown")
        assert as_json.text == graft("graft_gate_report", *flags, "--json").out
        assert as_markdown.text == graft("graft_gate_report", *flags).out
        assert as_markdown["Content-Type"] == "text/markdown; charset=utf-8"
        report = as_json.json()
        seen.append((report["accuracy"]["n"], report["teamBy"], report["pilot"]))
    assert seen == [
        (200, "installation", None),
        (100, "installation", None),
        *[(200, "repository", None)] * 2,
        *[(201, "installation", None)] * 2,
        (201, "repository", "Autumn"),
    ]


def test_a_report_says_how_sure_it_is_and_what_is_missing(pilot):
    report = Caller("read", team=1).get("/gate/report", installation=1, **DAYS).json()
    assert report["confidence"]["lower"] < report["accuracy"]["accuracy"]
    assert report["verdict"].lower() == "insufficient_data"
    assert report["forecast"]["obstacles"]


def test_a_saved_report_keeps_what_it_said(pilot, operator):
    then = operator.get("/gate/report", **BOTH)
    response = operator.post("/gate/saved-reports", BOTH | {"note": "Go ahead"})
    saved = response.json()
    rows.load(rows.reviewer(2, user_id=OUTSIDER))

    assert (response.status_code, response["Location"]) == (201, saved["url"])
    assert (saved["savedBy"], saved["note"]) == ("API token test", "Go ahead")
    details = {key: saved[key] for key in ("note", "savedBy", "withdrawal")} | {"savedAt": ANY}
    assert operator.get(saved["url"]).json() == then.json() | {"saved": details}
    assert operator.get("/gate/report", **BOTH).json() != then.json()
    assert operator.get(saved["url"], format="markdown").text.startswith("# ")
    assert operator.get("/gate/saved-reports", verdict=saved["verdict"]).json()["items"] == [saved]
    assert operator.get("/gate/saved-reports", verdict="FAIL").json()["items"] == []
    for method in ("PUT", "PATCH", "DELETE"):
        assert operator.send(method, saved["url"]).status_code == 405


def test_a_saved_report_is_withdrawn_once_and_with_a_reason(pilot, operator):
    url = operator.post("/gate/saved-reports", BOTH).json()["url"]
    assert operator.post(f"{url}/withdraw", {"reason": " "}).status_code == 422
    assert operator.post(f"{url}/withdraw", {"reason": "Wrong window"}).status_code == 200
    assert operator.post(f"{url}/withdraw", {"reason": "Again"}).status_code == 422
    assert operator.get(url).json()["saved"]["withdrawal"]["reason"] == "Wrong window"
    [listed] = operator.get("/gate/saved-reports").json()["items"]
    assert listed["withdrawal"]["withdrawnBy"] == "API token test"


def test_pilots_are_listed(pilot, operator):
    assert operator.get("/pilots", installation=2).json()["items"] == [
        {
            "name": "Autumn",
            "installations": [1, 2],
            "since": "2026-11-01",
            "until": None,
            "bot": None,
            "allowList": "Staff",
            "teamBy": "repository",
        }
    ]


def test_a_tied_token_can_name_a_pilot_that_is_all_its_own(acme):
    assert Caller("read", team=1).get("/gate/report", pilot="ACME").json()["pilot"] == "acme"


def test_a_mistake_gets_no_report(acme, operator):
    one = {"installation": 1, **DAYS}
    for query, status, cause in [
        ({}, 422, "name a pilot, or at least one installation"),
        (one | {"installation": [1, 5]}, 404, "unknown installation 5"),
        (one | {"installation": [1, "x"]}, 422, "installation[1] must be a valid integer"),
        (one | {"since": "2026-12-01"}, 422, "the window is empty or reversed"),
        (one | {"since": "0"}, 422, "since '0' is not a date in the form YYYY-MM-DD"),
        (one | {"allowList": "nobody"}, 404, "unknown allow-list 'nobody'"),
        (one | {"allowList": "acme", "allow": 5}, 422, "not both"),
        (one | {"allow-list": "acme"}, 422, "unknown query parameter 'allow-list'"),
        (one | {"teamBy": "person"}, 422, "teamBy must be one of installation, repository"),
        ({"pilot": "winter"}, 404, "unknown pilot 'winter'"),
    ]:
        found, message = error(operator.get("/gate/report", **query))
        assert (found, cause in message) == (status, True), message
