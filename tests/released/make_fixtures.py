"""Makes the fixtures. It runs under pytest in a checkout of the release: see README.md."""

import json
import re
import sqlite3
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from django.contrib.admin.models import ADDITION, LogEntry
from django.contrib.auth.models import Group, User
from django.db import connection

from gate.allow_lists import save_allow_list
from gate.markdown.report import render
from gate.saved.reports import open_report, save_report
from gate.scope import resolve_scope
from graft.demo.replay import write_replay_demo
from graft.models import Token, TokenScope
from graft.tokens import create_token, revoke_tokens
from metrics.models import WorkingHours
from pilots.card_presets import PRESETS
from pilots.jobs.queue import start_job
from pilots.jobs.schedules import set_schedules
from pilots.models import Installation, Job, ModelPrice
from tests.support import review_times, rows
from tests.support.jobs import run_due_jobs
from tests.support.live import delivery, news_of
from tests.support.pilot import SINCE, UNTIL
from tests.support.processes import database_url

HERE = Path(__file__).parent / "0.1.0"
START = datetime(2026, 11, 1, 9, tzinfo=UTC)
PRESET = PRESETS["coderabbit"]
WATCHED = {1: ("acme", "coderabbitai"), 2: ("globex", "globex-review")}
LEAD = 900
TOKEN = "graft_" + "0" * 64


def watched_team(github, team, account, bot):
    """25 pull requests with a card and three reactions each. Two reactions are down."""
    repository = github.team(team, account).repository(team * 10)
    people = [repository.member(f"{account}-dev{n}", id=team * 1000 + n) for n in range(6)]
    for n in range(25):
        opened = START + timedelta(days=n % 20, hours=n // 20)
        minutes = [opened + timedelta(minutes=minute) for minute in range(200)]
        pull = repository.pull(at=opened)
        pull.push("Work" if n % 3 else "Work\n\nGraft-Agent: claude", at=minutes[1])
        card = pull.comment(github.bot(bot), PRESET.pending_markers[0], minutes[2])
        card.edit(PRESET.marker, minutes[4])
        for step in range(3):
            reviewer = people[(n + step) % 6]
            pull.review(reviewer, at=minutes[60 + n])
            card.react(reviewer, "-1" if n < 2 and step == 0 else "+1", minutes[100])
        if n == 5:
            card.react(pull.author, "+1", minutes[100])
            card.react(github.user("lead", LEAD), "+1", minutes[100])
        if n < 24:
            pull.merge(minutes[180])
    source = {"type": "card_source", "installation": team, "login": f"{bot}[bot]"}
    return pull, source | {key: getattr(PRESET, key) for key in PRESET._fields[2:]}


def reporting_team(team, account, pulls):
    """Its bot reports its cards. Each has a button vote and a reaction."""
    yield rows.installation(team, account)
    yield rows.repository(team * 10, team, f"{account}/api")
    for n in range(1, pulls + 1):
        pull = {"repository": team * 10, "number": n}
        at, later = (START + timedelta(days=n, hours=hours) for hours in (0, 1))
        yield rows.change(**pull, opened_at=at, head_sha="abc", merged_at=later, closed_at=later)
        yield rows.card(**pull, created_at=at, verifier="agree", risk="logic", model="small")
        yield rows.display(**pull, shown_at=at)
        yield rows.spend(**pull, spent_at=at, cost_usd="0.0125" if n > 1 else None)
        yield rows.verdict(**pull, evaluated_at=at)
        for user, source in ((team * 1000, "button"), (team * 1000 + n, "reaction")):
            yield rows.reviewer(**pull, user_id=user)
            thumb = "down" if (n, source) == (2, "reaction") else "up"
            voter = {"user_id": user, "user_login": f"user{user}"}
            yield rows.vote(**pull, **voter, source=source, verdict=thumb, voted_at=later)


def dump_database():
    if connection.vendor == "sqlite":
        return "\n".join(sqlite3.connect(connection.settings_dict["NAME"]).iterdump()) + "\n"
    command = ["pg_dump", "--no-owner", "--rows-per-insert", "1000", database_url()]
    dump = subprocess.check_output(command, text=True)
    return re.sub(r"(?m)^(--.*|\\.*|SET transaction_timeout.*|)\n", "", dump)


def test_make_fixtures(transactional_db, github, graft, client, tmp_path, monkeypatch):
    def run(*arguments):
        result = graft(*arguments)
        assert result.code == 0, result.err
        return result.out

    files = {}
    monkeypatch.setattr("socket.gethostname", lambda: "made-up-host")
    for team, (account, bot) in WATCHED.items():
        pull, source = watched_team(github, team, account, bot)
        run("graft_pilot_enrol", "--installation", team)
        rows.load(source)
        run("graft_pilot_sync", "--installation", team, "--since", "2026-10-01")
    run_due_jobs()
    for team in WATCHED:
        run("graft_pilot_sweep_feedback", "--installation", team)
    rows.load(*reporting_team(3, "initech", 6), *reporting_team(4, "hooli", 3))
    Installation.objects.create(id=5, account="not-enrolled", permissions={})
    Installation.objects.create(id=6, account="unsynced", enrolled_at=START, permissions={})
    teams = {team.pk: team for team in Installation.objects.all()}
    teams[1].repositories.get().former_names.create(full_name="acme/old-api")
    WorkingHours.objects.create(installation=teams[1], time_zone="Europe/Berlin")
    ModelPrice.objects.create(model="large", input_usd="3", output_usd="15")
    save_allow_list("leads", [teams[1], teams[2]], {LEAD: "lead"})
    pilot = {"type": "pilot", "name": "autumn", "since": SINCE, "allow_list": "leads"}
    rows.load(
        *(pilot | {"installation": team} for team in (1, 2, 3)),
        rows.incident(culprit_pr=3, fix_pr=9, severity=2),
        rows.incident(culprit_pr=4, fix_pr=10, removed_at=rows.NOON),
        rows.incident(repository=30, occurred_at="2026-10-10T12:00:00Z"),
        *review_times.run("baseline", review_times.approved(*range(100, 700, 50))),
        *review_times.run("shadow", review_times.approved(*range(50, 350, 25))),
    )
    run("graft_metrics_rollup", "--from", SINCE, "--to", UNTIL)

    days = {"since": SINCE, "until": UNTIL}
    scopes = {
        "pass": resolve_scope(pilot="autumn", until=UNTIL),
        "insufficient": resolve_scope(
            installations=[1, 6], since=SINCE, until=SINCE.replace(day=8)
        ),
        "trimmed": resolve_scope(installations=[3, 4], **days),
    }
    saved = {
        name: save_report(scope, saved_by="ann", note=f"Made up: {name}")
        for name, scope in scopes.items()
    }
    run("graft_pilot_purge", "--installation", 4, "--confirm", "hooli", "--even-if-active")
    for name, row in saved.items():
        row.refresh_from_db()
        files[f"report-{name}.json"] = open_report(row).as_json()
        files[f"report-{name}.md"] = render(open_report(row))

    ann = User.objects.create_user("ann", password="made-up-password", is_staff=True)
    ann.groups.add(Group.objects.get(name="Coordinators"))
    LogEntry.objects.log_actions(ann.pk, [saved["pass"]], ADDITION, "Saved the report.")
    create_token("bot", TokenScope.INGEST, teams[3])
    create_token("old", TokenScope.WRITE)
    revoke_tokens(Token.objects.filter(name="old"))
    with monkeypatch.context() as patch:
        patch.setattr("secrets.token_hex", lambda size: TOKEN.removeprefix("graft_"))
        create_token("dashboard", TokenScope.READ)

    pack = write_replay_demo(tmp_path / "replay")
    replay = [pack, "--repository", tmp_path / "replay/repository", "--out", tmp_path / "out"]
    run("graft_pilot_run", *replay, "--record", "--label", "Made up")
    files["pilot.json"] = (tmp_path / "out/pilot.json").read_text()
    files["export.jsonl"] = run("graft_export", *(f"--installation={n}" for n in (1, 2, 3)))
    files["openapi.json"] = json.dumps(client.get("/api/v1/openapi.json").json(), indent=1) + "\n"

    body, headers = delivery(news_of(pull))
    assert client.post("/webhooks/github", body, "application/json", headers=headers).status_code
    set_schedules()
    for kind, team in (("sync", 1), ("sweep", 2), ("rollup", 3)):
        start_job(kind, team)
    assert Job.objects.filter(state="queued").count() == 4

    HERE.mkdir(exist_ok=True)
    (HERE / f"{connection.vendor}.sql").write_text(dump_database())
    if connection.vendor == "sqlite":
        for name, text in files.items():
            (HERE / name).write_text(text)
