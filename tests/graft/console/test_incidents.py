import csv

import pytest
from django.contrib.admin.models import LogEntry

from graft.console.pages import url_of
from incidents.models import Incident
from pilots.models import Repository
from tests.support import rows

LIST = "/admin/incidents/incident/"


def test_an_incident_is_added_and_then_corrected(coordinator, teams):
    sent = {"repository": 10, "culprit_pr": " #12", "fix_pr": "15", "occurred_at": "2026-11-03"}
    coordinator.post(f"{LIST}add/", sent)
    coordinator.post(f"{LIST}add/", sent | {"severity": "2"})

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

    coordinator.post(url_of(incident, "link"), {"culprit_pr": 12})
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
