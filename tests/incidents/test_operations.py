import uuid
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from incidents.models import Incident
from incidents.operations import link_culprit, list_incidents
from pilots.lib.errors import UsageError
from pilots.models import Installation
from tests.support import rows

ADD = ("graft_incident_add", "--repo", "acme/api")


@pytest.fixture(autouse=True)
def team(db):
    rows.load(rows.installation(), rows.repository())
    return Installation.objects.get()


def listed(graft):
    return graft("graft_incident_list", "--installation", 1, "--json").json()


def test_an_added_incident_is_listed(graft):
    details = ["--fix-pr", "#830", "--occurred-at", "2025-11-10T13:00+01:00", "--severity", 2]
    added = graft("graft_incident_add", "--repo", " ACME/Api", "--pr", 812, *details)
    [incident] = listed(graft)
    assert added.out == f"added incident {incident['id']}\n"
    assert incident == {
        "id": incident["id"],
        "installation": 1,
        "repositoryId": 10,
        "repository": "acme/api",
        "culpritPr": 812,
        "fixPr": 830,
        "occurredAt": "2025-11-10T12:00:00Z",
        "severity": 2,
        "source": "manual",
    }
    line = graft("graft_incident_list", "--installation", 1).out.splitlines()[2]
    cells = [cell.strip() for cell in line.strip("|").split("|")]
    assert cells == [incident["id"], "2025-11-10 12:00", "acme/api", "#812", "#830", "2", "manual"]


def test_adding_twice_updates_the_one_incident(graft):
    graft(*ADD, "--pr", 812, "--severity", 3)
    assert graft(*ADD, "--pr", 812, "--fix-pr", 830).out.startswith("updated")
    graft(*ADD, "--pr", 812)
    assert [(row["fixPr"], row["severity"]) for row in listed(graft)] == [(830, 3)]


def test_one_culprit_can_cause_incidents_at_two_times(graft):
    for day in ("2025-11-10", "2025-11-20", "2025-11-10"):
        graft(*ADD, "--pr", 812, "--occurred-at", day)
    assert [row["occurredAt"][:10] for row in listed(graft)] == ["2025-11-20", "2025-11-10"]


def test_adding_with_its_fix_fills_an_unlinked_incident_in_place(graft):
    rows.load(rows.incident(fix_pr=830))
    [before] = listed(graft)
    graft(*ADD, "--pr", 812, "--fix-pr", 830)
    assert listed(graft) == [before | {"culpritPr": 812}]


def test_naming_both_joins_the_row_with_the_culprit_and_the_row_with_the_fix(graft):
    graft(*ADD, "--pr", 812, "--occurred-at", "2025-11-09", "--severity", 1)
    rows.load(rows.incident(fix_pr=830))
    other = Incident.objects.get(culprit_pr=812).pk
    assert f"Incident {other} had the same culprit" in graft(*ADD, "--pr", 812, "--fix-pr", 830).err
    [incident] = listed(graft)
    assert (incident["culpritPr"], incident["fixPr"], incident["severity"]) == (812, 830, 1)
    assert incident["occurredAt"] == "2025-11-09T00:00:00Z"


def test_a_removed_incident_is_gone_until_it_is_added_again(graft):
    graft(*ADD, "--pr", 812, "--fix-pr", 830)
    [incident] = listed(graft)
    assert graft("graft_incident_remove", "--id", incident["id"].upper()).code == 0
    assert listed(graft) == []
    assert graft("graft_incident_remove", "--id", incident["id"]).code == 2
    graft(*ADD, "--pr", 812, "--fix-pr", 830)
    assert listed(graft) == [incident]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((*ADD, "--pr", 5, "--fix-pr", 5), "cannot be its own fix"),
        ((*ADD, "--pr", 0), "--pr"),
        ((*ADD, "--pr", 2**31), "from 1 to 2,147,483,647"),
        ((*ADD, "--pr", 5, "--severity", 5), "--severity"),
        ((*ADD, "--pr", 5, "--occurred-at", "2025-11-10T12:00"), "no time zone"),
        ((*ADD, "--pr", 5, "--occurred-at", "2999-01-01"), "in the future"),
        (("graft_incident_add", "--repo", "acme/nope", "--pr", 5), "unknown repository"),
        (("graft_incident_list", "--installation", 9), "unknown installation 9"),
        (("graft_incident_remove", "--id", "7"), "not a UUID"),
        (("graft_incident_remove", "--id", uuid.UUID(int=1)), "unknown incident"),
    ],
)
def test_a_mistake_gets_one_line_and_stores_nothing(graft, arguments, cause):
    result = graft(*arguments)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert cause in result.err
    assert not Incident.objects.exists()


def test_a_team_being_purged_takes_no_incident(graft):
    Installation.objects.update(purge_started_at=timezone.now())
    assert graft(*ADD, "--pr", 5).code == 2


def test_a_list_holds_one_team(team):
    rows.load(
        rows.installation(2, "globex"),
        rows.repository(20, 2, "globex/app"),
        rows.incident(culprit_pr=1),
        rows.incident(culprit_pr=2, occurred_at="2026-11-11T00:00:00Z"),
        rows.incident(culprit_pr=3, repository=20),
    )
    assert [row.culprit_pr for row in list_incidents(team)] == [2, 1]


@pytest.mark.parametrize("fix", [830, None])
def test_linking_names_the_culprit(fix):
    rows.load(rows.incident(fix_pr=fix))
    link_culprit(Incident.objects.get().pk, 812)
    assert Incident.objects.get().culprit_pr == 812


@pytest.mark.parametrize(
    ("stored", "culprit", "cause"),
    [({"fix_pr": 830}, 830, "own fix"), ({"culprit_pr": 1}, 2, "is #1"), ({}, 812, "already")],
)
def test_a_link_that_cannot_hold_is_refused(stored, culprit, cause):
    at = datetime(2026, 11, 10, tzinfo=UTC)
    Incident.objects.create(repository_id=10, culprit_pr=812, occurred_at=at)
    incident = Incident.objects.create(repository_id=10, occurred_at=at, **stored)
    with pytest.raises(UsageError, match=cause):
        link_culprit(incident.pk, culprit)
