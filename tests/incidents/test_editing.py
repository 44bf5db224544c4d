import random
from datetime import UTC, datetime

import pytest

from incidents.detection import record_labelled
from incidents.editing import create_incident, edit_incident
from incidents.models import Incident
from incidents.operations import add_incident, remove_incident
from pilots.models import Repository
from tests.support import rows
from tests.support.api import Caller

ADD = ("graft_incident_add", "--repo", "acme/api")
DAYS = [datetime(2026, 11, day, tzinfo=UTC) for day in (1, 2)]


@pytest.fixture(autouse=True)
def api(db):
    rows.load(rows.installation(), rows.repository())
    return Repository.objects.get()


def counted():
    return sorted(
        Incident.objects.counted().values_list("culprit_pr", "fix_pr", "severity"), key=str
    )


def test_the_command_changes_only_what_is_given(graft):
    rows.load(rows.repository(11, full_name="acme/web"))
    pk = graft(*ADD, "--pr", 812, "--fix-pr", 830, "--severity", 2).out.split()[-1]
    edit = ("graft_incident_edit", "--id", pk)
    assert graft(*edit, "--pr", "#813", "--severity", "none").out == f"updated incident {pk}\n"
    assert counted() == [(813, 830, None)]
    graft(*edit, "--repo", "acme/web", "--occurred-at", "2026-11-01")
    assert Incident.objects.counted().get(pk=pk, repository=11).occurred_at == DAYS[0]
    for mistake in ([], ["--pr", 830], ["--severity", 5], ["--occurred-at", "2999-01-01"]):
        assert graft(*edit, *mistake).code == 2
    assert counted() == [(813, 830, None)]


def test_the_command_adds_a_separate_one_and_ones_with_no_culprit(graft):
    assert "counts from tomorrow" in graft(*ADD, "--pr", 812, "--severity", 1).err
    graft(*ADD, "--pr", 812, "--severity", 4, "--new")
    graft(*ADD, "--severity", 2)
    graft(*ADD, "--severity", 3)
    assert counted() == [(812, None, 1), (812, None, 4), (None, None, 2), (None, None, 3)]


def test_the_api_adds_edits_and_names_what_it_merged():
    caller, named = Caller("write"), {"repository": "acme/api"}
    first = caller.post("/incidents", named | {"culpritPr": 5, "severity": 1}).json()
    second = caller.post("/incidents", named | {"culpritPr": 5, "new": True}).json()
    edited = named | {"fixPr": 9, "occurredAt": rows.NOON}
    assert caller.send("PUT", f"/incidents/{second['id']}", edited).json()["culpritPr"] is None
    linked = caller.send("PATCH", f"/incidents/{second['id']}", {"culpritPr": 5}).json()
    assert (linked["merged"], counted()) == (first["id"], [(5, 9, 1)])


@pytest.mark.parametrize("body", ["", "Reverts acme/api#812"])
@pytest.mark.parametrize(
    "change", [{"culprit_pr": 813}, {"culprit_pr": None}, {"fix_pr": 831}, {"fix_pr": None}]
)
def test_the_label_does_not_undo_an_edit(api, body, change):
    def sync():
        record_labelled(api, number=830, labels=["incident"], body=body, opened_at=DAYS[0])

    sync()
    edit_incident(Incident.objects.get().pk, **change)
    edited = counted()
    sync()
    assert (len(edited), counted()) == (1, edited)


@pytest.mark.parametrize("seed", range(15))
def test_an_export_gives_back_every_incident_whatever_was_done(api, graft, tmp_path, seed):
    draw = random.Random(seed)
    for _ in range(12):
        fields = {
            "repository": api,
            "culprit_pr": draw.choice([None, 1, 2]),
            "fix_pr": draw.choice([None, 8, 9]),
            "occurred_at": draw.choice(DAYS),
        }
        live = list(Incident.objects.counted().order_by("occurred_at", "fix_pr", "culprit_pr"))
        action = draw.choice(["create", "add", "edit", "remove"] if live else ["create"])
        if action == "create":
            create_incident(**fields)
        elif action == "add":
            add_incident(**fields)
        elif action == "edit":
            edit_incident(draw.choice(live).pk, **fields)
        else:
            remove_incident(draw.choice(live).pk)

    exported = graft("graft_export", "--installation", rows.TEAM).out
    (tmp_path / "team.jsonl").write_text(exported)
    Incident.objects.all().delete()
    for _ in ("into an empty database", "again"):
        assert graft("graft_import", tmp_path / "team.jsonl").code == 0
        assert graft("graft_export", "--installation", rows.TEAM).out == exported
