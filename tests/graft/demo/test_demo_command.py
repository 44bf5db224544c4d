import json
from collections import Counter
from datetime import timedelta

import pytest

from gate.report import build_report
from gate.scope import resolve_scope
from graft.demo import fill
from graft.demo.pilot import PILOT, TEAMS, YOUNG_PILOT
from pilots.lib.window import today
from pilots.models import Bot, Change, Installation, Vote
from pilots.records.base import record_types
from pilots.records.store import export_records
from tests.support import rows

pytestmark = pytest.mark.django_db


def test_it_prints_a_made_up_pass_with_every_section_filled(graft, settings, tmp_path):
    settings.GRAFT_DATA_DIR = tmp_path
    result = graft("graft_demo")
    assert result.out.startswith("# Gate report: PASS\n\n**This is made-up data")
    assert "no data" not in result.out.lower()
    assert not Installation.objects.live().exists()
    assert graft("graft_demo").out == result.out


def test_it_has_each_kind_of_record_that_a_bot_or_github_supplies():
    fill.fill_pilot()
    kinds = {record.type for record in export_records(Installation.objects.first())}
    optional = {"former_name", "unread_change", "working_hours", "other_thumbs", "card_source"}
    faults = {"exported_days", "unfinished_import", "skipped_threads"}
    by_coordinators = {"audit", "audit_stratum", "audit_item", "grade"}
    assert record_types().keys() - kinds <= optional | faults | by_coordinators


def test_the_comparison_that_it_names_shows_a_trade_off(graft, settings, tmp_path):
    settings.GRAFT_DATA_DIR = tmp_path
    flags = graft("graft_demo").err.partition("graft compare ")[2].splitlines()[0].split()
    found = json.loads(graft("graft_compare", *flags, "--json").out)
    rates = {bot["name"]: bot["actedOn"]["rate"] for bot in found["bots"]}
    assert rates["example-precise"] > rates["example-elsewhere"] > rates["example-noisy"]
    assert all(bot["cost"] for bot in found["bots"])
    assert {frozenset((pair["a"], pair["b"])): pair["verdict"] for pair in found["pairs"]} == {
        frozenset(("example-precise", "example-noisy")): "trade_off",
        frozenset(("example-precise", "example-elsewhere")): "not_comparable",
        frozenset(("example-noisy", "example-elsewhere")): "not_comparable",
    }


@pytest.mark.parametrize("days_ago", [1, 4])
def test_it_passes_on_other_days_of_the_week_and_its_days_vary(monkeypatch, days_ago):
    last = today() - timedelta(days_ago)
    monkeypatch.setattr(fill, "today", lambda: last)
    fill.fill_pilot()
    assert build_report(resolve_scope(pilot=PILOT, until=last)).verdict == "PASS"
    days = Counter(at.date() for at in Change.objects.values_list("opened_at", flat=True))
    assert len(set(days.values())) > 8


def test_it_replaces_the_bot_of_an_earlier_demo():
    earlier = {"type": "card_source", "login": "example-review[bot]", "marker": "example card"}
    for team in TEAMS:
        rows.load(
            rows.installation(team.id, team.account, made_up=True),
            earlier | {"installation": team.id},
        )
    fill.fill_pilot()
    assert not Bot.objects.filter(name="example-review").exists()
    assert build_report(resolve_scope(pilot=PILOT)).verdict == "PASS"


def test_its_young_pilot_shows_a_forecast():
    fill.fill_pilot()
    assert build_report(resolve_scope(pilot=YOUNG_PILOT)).forecast.likely_date


def test_it_refuses_a_database_with_real_teams(graft):
    rows.load(rows.installation())
    result = graft("graft_demo")
    assert (result.code, Vote.objects.count()) == (2, 0)
    assert "holds real teams" in result.err


def test_its_export_gives_the_same_report_in_a_new_sqlite_database(processes, tmp_path):
    fill.fill_pilot()
    teams = [flag for team in TEAMS for flag in ("--installation", team.id)]
    elsewhere = {"DATABASE_URL": "", "GRAFT_DATA_DIR": str(tmp_path / "elsewhere")}
    processes.run("migrate", **elsewhere)
    imported = processes.run(
        "import", "-", stdin=processes.run("export", *teams).stdout, **elsewhere
    )
    assert imported.returncode == 0, imported.stderr
    report = ["gate", "report", "--pilot", PILOT, "--json"]
    there = processes.run(*report, **elsewhere).stdout
    assert there == build_report(resolve_scope(pilot=PILOT)).as_json()

    exported = processes.run("export", *teams, **elsewhere).stdout
    Installation.objects.all().delete()
    processes.run("import", "-", stdin=exported)
    assert processes.run(*report).stdout == there
