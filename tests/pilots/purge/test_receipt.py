"""A purge does what its preview and its receipt say, to its own team alone."""

import json
import resource
import subprocess
from pathlib import Path

import pytest
from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.auth.models import User
from django.db import connection

from gate.models import AllowList, Pilot, SavedReport
from gate.saved.reports import save_report
from gate.scope import resolve_scope
from graft.console.pages import url_of
from pilots.models import Installation, Job, PurgeReceipt
from pilots.purge.job import start_purge
from tests.support import bulk, rows
from tests.support.api import Caller
from tests.support.console import client_of
from tests.support.jobs import run_due_jobs
from tests.support.pilot import SINCE, UNTIL, load_pilot
from tests.support.processes import GRAFT, sqlite_bytes

PURGE = ["graft_pilot_purge", "--installation", "1", "--confirm", "acme", "--even-if-active"]
BODY = {"confirm": "acme", "evenIfActive": True}
NOTES = ["Go, says ACME.", "Go, says the rocket team", "Unlike acme", "Ask acme-labs", "Alone"]


@pytest.fixture
def reports(transactional_db):
    """Two are shared, two are team 2's, and the last is team 1's. Team 1's data is incomplete."""
    load_pilot(20, 1)
    Installation.objects.filter(pk=1).update(permissions={})
    Pilot.objects.create(name="Acme and globex", since=SINCE).teams.set([1, 2])
    for teams, note in zip([[1, 2], [1, 2], [2], [2], [1]], NOTES, strict=True):
        pilot = "Acme and globex" if len(teams) > 1 else None
        scope = resolve_scope(installations=teams, since=SINCE, until=UNTIL, pilot=pilot)
        save_report(scope, saved_by="API token acme" if pilot else "ann", note=note)


def notes():
    return list(SavedReport.objects.order_by("pk").values_list("note", flat=True))


def test_a_purge_shows_the_shared_notes_and_clears_those_that_name_the_team(reports, processes):
    preview = json.loads(processes.run(*PURGE, "--dry-run", "--json").stdout)
    assert [(note["text"], note["cleared"]) for note in preview["notes"]] == [
        (NOTES[0], True),
        (NOTES[1], False),
        (NOTES[2], True),
    ]
    assert preview["counts"]["saved_reports"] == 1
    assert preview["trimmed"] == {"saved_reports": 2, "notes": 2}
    assert notes() == NOTES

    shown = processes.run(*PURGE).stdout

    assert f"(kept): {NOTES[1]}" in shown
    assert "2  shared saved reports, kept without its part" in shown
    assert notes() == ["", NOTES[1], "", NOTES[3]]
    left = list(SavedReport.objects.values("document", "wording", "saved_by"))
    assert "acme" not in json.dumps(left).lower()
    receipt = Caller("write").get("/purges").json()["items"][0]
    assert (receipt["counts"], receipt["trimmed"]) == (preview["counts"], preview["trimmed"])


@pytest.mark.parametrize("way", ["command", "API", "page"])
def test_every_shared_note_is_cleared_on_request(reports, graft, way):
    if way == "command":
        assert graft(*PURGE, "--clear-notes").code == 0
    elif way == "API":
        caller, body = Caller("write"), BODY | {"clearNotes": True}
        preview = caller.post("/installations/1/purge", body | {"dryRun": True}).json()
        assert [note["cleared"] for note in preview["notes"]] == [True] * 3
        caller.post("/installations/1/purge", body)
    else:
        superuser, url = client_of("superuser"), url_of(Installation.objects.get(pk=1), "delete")
        assert NOTES[1] in superuser.get(url).text
        superuser.post(url, {"confirm": "acme", "even_if_active": "on", "clear_notes": "on"})
    run_due_jobs()
    assert notes() == ["", "", "", NOTES[3]]
    assert "acme" not in json.dumps(list(Job.objects.values_list("result", "outcome"))).lower()


def test_other_teams_keep_the_history_of_their_deleted_rows(processes):
    load_pilot(2, 0)
    rows.load(rows.installation(3, "acme-labs"), rows.repository(30, 3, "acme-labs/old"))
    user = User.objects.create_user("ann")
    gone = [
        Pilot.objects.create(name="Spring", since=SINCE),
        AllowList.objects.create(name="acme leads"),
        *(team.repositories.get() for team in Installation.objects.all()),
    ]
    own = Pilot.objects.create(name="Autumn", since=SINCE)
    own.teams.add(1)
    for row in [*gone, own]:
        LogEntry.objects.log_actions(user.pk, [row], DELETION)
    for row in gone:
        row.delete()

    assert processes.run(*PURGE).returncode == 0

    left = {entry.object_repr for entry in LogEntry.objects.all()}
    assert left == {"Spring", "globex/web", "acme-labs/old"}


def test_an_old_job_shows_its_own_receipt(db):
    superuser, jobs = client_of("superuser"), []
    for count in (37, 41):
        rows.load(rows.installation(), rows.repository(), *map(rows.change, range(1, count + 1)))
        jobs.append(start_purge(Installation.objects.get(), "acme", even_if_active=True))
        run_due_jobs()
    assert "<dd>37</dd>" in superuser.get(url_of(jobs[0])).text
    assert "<dd>41</dd>" in superuser.get(url_of(jobs[1])).text


def test_the_api_gives_a_purged_teams_receipt_again(db):
    rows.load(rows.installation())
    caller, results = Caller("write"), []
    for _ in range(2):
        url = caller.post("/installations/1/purge", BODY).json()["url"]
        run_due_jobs()
        results.append(caller.get(url).json()["result"])
    assert results[0] == results[1] == caller.get("/purges").json()["items"][0]
    assert caller.post("/installations/9/purge", BODY).status_code == 404


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL's files are its own")
@pytest.mark.parametrize("way", ["command", "API"])
def test_on_a_full_disk_there_is_no_receipt_until_the_name_is_gone(processes, way):
    rows.load(*bulk.pilot_records(1500), rows.installation(7, "zanzibar"))
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    room = Path(connection.settings_dict["NAME"]).stat().st_size // 2
    purge = ["pilot", "purge", "--installation=7", "--confirm=zanzibar", "--even-if-active"]

    stopped = subprocess.run(
        [*GRAFT, *purge],
        env=processes.env,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )

    assert (stopped.returncode, stopped.stdout) == (3, "")
    assert "the purge is not finished" in stopped.stderr
    assert not PurgeReceipt.objects.exists()
    assert "is being purged" in processes.run("pilot", "doctor", "--installation=7").stdout

    if way == "command":
        assert processes.run(*purge).returncode == 0
    else:
        assert (
            Caller("write").post("/installations/7/purge", {"confirm": "zanzibar"}).status_code
            == 202
        )
        run_due_jobs()
    assert PurgeReceipt.objects.get().counts["teams"] == 1
    connection.close()
    assert b"zanzibar" not in sqlite_bytes()
