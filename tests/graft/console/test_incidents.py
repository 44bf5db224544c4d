import csv
import re
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry

from graft.console.pages import url_of
from incidents.models import Incident
from pilots.lib.window import today
from pilots.models import Repository
from tests.support import rows

LIST = "/admin/incidents/incident/"
SENT = {"repository": 10, "culprit_pr": 12, "occurred_at": "2026-11-03", "severity": 1}


def edit(client, incident, **changes):
    """Open the form, change these fields, and save."""
    form = client.get(url_of(incident, "edit")).context["form"]
    shown = {field.name: field.value() or "" for field in form}
    return client.post(url_of(incident, "edit"), shown | changes, follow=True)


def answer(question):
    """What the button “Save as a separate incident” sends."""
    return {"separate_from": re.search('name="separate_from" value="(.+?)"', question.text)[1]}


def test_an_edit_changes_the_day_and_clears_the_severity(coordinator, teams):
    coordinator.post(f"{LIST}add/", SENT)
    page = edit(coordinator, Incident.objects.get(), occurred_at="2026-11-05", severity="")
    incident = Incident.objects.get()
    assert (incident.occurred_at.day, incident.severity) == (5, None)
    said = "Changed the day from 2026-11-03 to 2026-11-05. Changed the severity from 1 to none."
    assert said in page.text
    assert said in coordinator.get(url_of(incident, "history")).text


def test_an_edit_that_changes_nothing_says_so_and_an_untouched_day_keeps_its_time(
    coordinator, teams
):
    rows.load(rows.incident(fix_pr=15))
    before = Incident.objects.get()
    assert "Nothing was changed" in edit(coordinator, before).text
    assert not LogEntry.objects.exists()
    edit(coordinator, before, severity=2)
    assert Incident.objects.get().occurred_at == before.occurred_at


@pytest.mark.parametrize(
    "keys",
    [{}, {"occurred_at": ""}, {"fix_pr": 15}, {"culprit_pr": ""}, {"culprit_pr": "", "fix_pr": 15}],
)
def test_add_asks_about_a_repeat_and_then_adds_it_once(coordinator, teams, keys):
    coordinator.post(f"{LIST}add/", SENT | keys)
    second = SENT | keys | {"severity": 4}
    question = coordinator.post(f"{LIST}add/", second)
    assert url_of(Incident.objects.get(), "edit") in question.text
    for _ in ("click", "double click"):
        coordinator.post(f"{LIST}add/", second | answer(question))
    assert sorted(Incident.objects.values_list("severity", flat=True)) == [1, 4]


def test_linking_a_culprit_asks_and_merges_nothing(coordinator, teams):
    rows.load(rows.incident(fix_pr=15), rows.incident(culprit_pr=12))
    unlinked = Incident.objects.get(fix_pr=15)
    question = edit(coordinator, unlinked, culprit_pr=12)
    assert Incident.objects.filter(culprit_pr=12).count() == 1
    edit(coordinator, unlinked, culprit_pr=12, **answer(question))
    assert Incident.objects.counted().filter(culprit_pr=12).count() == 2
    assert "Is this a repeat" not in edit(coordinator, unlinked, severity=2).text


def test_todays_counts_from_tomorrow_and_tomorrows_is_refused(coordinator, teams):
    tomorrow = {"repository": 10, "occurred_at": today() + timedelta(1)}
    assert "is in the future" in coordinator.post(f"{LIST}add/", tomorrow).text
    assert (
        "counts from tomorrow"
        in coordinator.post(f"{LIST}add/", {"repository": 10}, follow=True).text
    )
    assert "is in the future" in edit(coordinator, Incident.objects.get(), **tomorrow).text


def test_an_incident_is_added_and_then_corrected(coordinator, teams):
    sent = {"repository": 10, "culprit_pr": " #12", "fix_pr": "15", "occurred_at": "2026-11-03"}
    coordinator.post(f"{LIST}add/", sent)
    coordinator.post(url_of(Incident.objects.get(), "edit"), sent | {"severity": "2"})

    incident = Incident.objects.get()
    assert (incident.culprit_pr, incident.severity, incident.occurred_at.day) == (12, 2, 3)
    assert coordinator.get(url_of(incident, "history")).text.count("<td>coordinator</td>") == 2


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"fix_pr": 12}, "cannot be its own fix"),
        ({"occurred_at": "2999-01-01"}, "is in the future"),
        ({"culprit_pr": 2**31}, "less than or equal to"),
        ({"repository": "9" * 30}, "Select a valid choice"),
    ],
)
def test_a_wrong_incident_is_refused(coordinator, teams, sent, cause):
    assert (
        cause in coordinator.post(f"{LIST}add/", {"repository": 10, "culprit_pr": 12} | sent).text
    )
    assert not Incident.objects.exists()


def test_a_culprit_is_linked_and_an_incident_removed(coordinator, teams):
    rows.load(rows.incident(fix_pr=15))
    incident = Incident.objects.get()

    edit(coordinator, incident, culprit_pr=12)
    assert Incident.objects.get().culprit_pr == 12
    coordinator.post(url_of(incident, "remove"))
    assert Incident.objects.get().removed_at
    assert "No incident is recorded" in coordinator.get(LIST).text
    assert LogEntry.objects.count() == 2


@pytest.mark.parametrize(
    ("query", "fixes"),
    [
        ("", "123"),
        ("team=2", "3"),
        ("severity=1", "2"),
        ("severity=none", "13"),
        ("culprit=unlinked", "1"),
    ],
)
def test_the_list_and_its_export_take_the_same_filters(viewer, teams, query, fixes):
    rows.load(
        rows.incident(fix_pr=1),
        rows.incident(fix_pr=2, culprit_pr=9, severity=1),
        rows.incident(fix_pr=3, culprit_pr=9, repository=20),
    )
    listed = viewer.get(f"{LIST}?{query}").context
    exported = csv.DictReader(viewer.get(listed["tools"][0].url).text.splitlines())

    assert {str(incident.fix_pr) for incident in listed["cl"].result_list} == set(fixes)
    assert {row["fix_pr"] for row in exported} == set(fixes)


def test_a_name_is_no_formula_in_the_export(viewer, teams):
    rows.load(rows.incident(fix_pr=1))
    Repository.objects.update(full_name="=1+1")
    [row] = csv.DictReader(viewer.get(f"{LIST}export/").text.splitlines())
    assert (row["repository"], row["culprit_pr"]) == ("'=1+1", "")
