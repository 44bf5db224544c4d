"""Whole incidents that needed nothing done."""

import json

import pytest

from tests.support.evidence import at, log, stamp
from tests.support.shop import ZONES, crash, verdict


def test_a_maintenance_window_needs_no_action(explain):
    notice = "Database maintenance on 2026-03-10, 11:45-12:45 UTC.\n"
    report = explain({"app.log": log("could not connect to db:5432"), "calendar.txt": notice})
    assert verdict(report) == ("NOT_CODE_ISSUE", "infrastructure", [])
    assert notice.strip() in report.no_action


@pytest.mark.parametrize(
    "notice",
    [
        "Database maintenance on 2026-03-03, 11:45-12:45 UTC.",
        "Database maintenance on 2026-03-10, 02:00-03:00 UTC.",
        "Database maintenance on 2026-03-10, 11:45-12:45 UTC was cancelled.",
        "Is there maintenance today?",
        "The next maintenance window is on Sunday.",
        "[12:04] Maintenance is next week",
        "- maintenance is on the backlog\n- 11:50 traffic rose\n- 12:20 still bad",
        "Errors from 12:00 to 12:20, since the upgrade.",
        "I added a maintenance page to the backlog.",
    ],
)
def test_other_talk_of_maintenance_excuses_nothing(explain, notice):
    report = explain({"app.log": log("could not connect to db:5432"), "notes.txt": notice})
    assert (report.cause_class, report.no_action) == ("infrastructure", None)


def test_a_bug_during_maintenance_is_still_a_bug(explain):
    notice = "Database maintenance on 2026-03-10, 11:45-12:45 UTC.\n"
    assert verdict(explain({"app.log": crash(), "calendar.txt": notice})) == ZONES


def test_a_false_alarm_needs_no_action(explain):
    report = explain({"app.log": log(), "chat.txt": f"{at(9):%H:%M} That was a test page.\n"})
    assert report.outcome == "NOT_CODE_ISSUE"
    assert "false alarm" in report.no_action


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("calendar.txt", "Postgres 15\nTuesday 10 March 2026, 11:55 to 12:55 UTC\n"),
        ("changes.csv", f"title,start,end\nPostgres upgrade,{stamp(-5)},{stamp(55)}\n"),
        ("windows.json", json.dumps({"name": "Resize", "from": stamp(-5), "to": stamp(55)})),
        ("chat.txt", "[11:40] I am taking the database down from 11:58 to 12:40\n"),
        ("notes.md", "Planned maintenance, 11:55-12:45 UTC, no action is needed\n"),
        ("mail.txt", "Subject: Maintenance\n\nHello,\n\nIt is on 10 March from 11:50 to 13:00.\n"),
    ],
)
def test_a_window_is_found_however_it_is_announced(explain, name, notice):
    report = explain({"app.log": log("could not connect to db:5432"), name: notice})
    assert f"maintenance window: {name}" in report.no_action
