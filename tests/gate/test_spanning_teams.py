"""Pilots, allow-lists and saved reports."""

import json

import pytest

from gate.allow_lists import allow_list_text, save_allow_list
from gate.markdown.report import render
from gate.models import AllowList, Pilot, SavedReport
from gate.report import build_report
from gate.saved.reports import open_report, save_report
from gate.scope import resolve_scope
from pilots.lib.errors import UsageError
from pilots.models import Installation
from tests.support import pilot, rows


@pytest.fixture
def scope(transactional_db):
    pilot.load_pilot(100)
    rows.load(rows.card(2, model="acme-private-model", created_at="2026-11-03T12:00:00Z"))
    acme, globex = Installation.objects.order_by("pk")
    save_allow_list("leads", [acme], {7: "acme-lead"})
    save_allow_list("Leads", [globex], {8: "globex-lead", 9: ""})
    plan = {"type": "pilot", "name": "autumn", "since": pilot.SINCE, "allow_list": "leads"}
    rows.load(plan | {"installation": 1}, plan | {"installation": 2})
    return resolve_scope(pilot="autumn", until=pilot.UNTIL)


def test_each_team_keeps_its_own_part_of_a_list(scope):
    assert allow_list_text(AllowList.objects.get()) == "acme-lead:7\nglobex-lead:8\n9\n"
    save_allow_list("leads", scope.teams[1:], {})
    assert allow_list_text(AllowList.objects.get()) == "acme-lead:7\n"
    with pytest.raises(UsageError, match="would name nobody"):
        save_allow_list("leads", scope.teams, {})
    assert AllowList.objects.get().entries.count() == 1


def test_a_saved_report_stays_as_it_was(scope):
    before = build_report(scope)
    save_report(scope, saved_by="ada")
    pilot.load_pilot(200)
    assert open_report(SavedReport.objects.get()).as_json() == before.as_json()
    assert before != build_report(scope)


def purge(graft, installation, account):
    flags = ["--installation", installation, "--confirm", account, "--even-if-active"]
    assert graft("graft_pilot_purge", *flags).code == 0


def test_they_outlive_one_purge_without_that_teams_part(scope, graft):
    save_report(scope, saved_by="ada")
    assert "acme-private-model" in json.dumps(SavedReport.objects.get().document)
    purge(graft, 1, "acme")
    saved = SavedReport.objects.get()
    assert "acme" not in json.dumps([saved.document, saved.wording])
    assert [team.id for team in open_report(saved).installations] == [2]
    assert "A purge has removed the rows of 1 team" in render(open_report(saved))
    assert allow_list_text(AllowList.objects.get()) == "globex-lead:8\n9\n"
    assert [team.pk for team in Pilot.objects.get().teams.all()] == [2]


def test_they_go_with_the_last_team(scope, graft):
    save_report(scope, saved_by="ada")
    purge(graft, 1, "acme")
    purge(graft, 2, "globex")
    assert not any(model.objects.exists() for model in (SavedReport, AllowList, Pilot))


def test_a_report_is_not_saved_once_a_purge_has_begun(scope):
    Installation.objects.filter(pk=1).update(purge_started_at=rows.NOON)
    with pytest.raises(UsageError, match="being purged"):
        save_report(scope, saved_by="ada")
    assert not SavedReport.objects.exists()
