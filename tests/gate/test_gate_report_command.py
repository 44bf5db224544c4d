import hashlib
import json
from datetime import timedelta

import pytest

from gate.allow_lists import MAX_USERS
from pilots.lib.window import today
from pilots.models import Installation
from tests.support import pilot, rows
from tests.support.pilot import FLAGS, load_pilot

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("votes", "wrong", "verdict", "code"),
    [(200, 4, "PASS", 0), (200, 60, "FAIL", 1), (20, 0, "INSUFFICIENT DATA", 4)],
)
def test_only_check_turns_the_verdict_into_an_exit_code(graft, votes, wrong, verdict, code):
    load_pilot(votes, wrong)
    checked = graft("graft_gate_report", *FLAGS, "--check")
    assert (checked.code, checked.out.splitlines()[0]) == (code, f"# Gate report: {verdict}")
    assert graft("graft_gate_report", *FLAGS).code == 0


def test_out_writes_both_files_for_their_owner_alone(graft, tmp_path):
    load_pilot()
    printed = graft("graft_gate_report", *FLAGS, "--json", "--out", tmp_path / "new")
    files = {path.name: path for path in (tmp_path / "new").iterdir()}
    assert set(files) == {"gate-2026-11-29.md", "gate-2026-11-29.json"}
    assert {path.stat().st_mode & 0o777 for path in files.values()} == {0o600}
    assert json.loads(files["gate-2026-11-29.json"].read_text()) == printed.json()
    assert printed.json()["schemaVersion"] == 1


def test_out_keeps_the_reports_of_two_bots_apart(graft, tmp_path):
    def write(folder, *flags):
        graft("graft_gate_report", *FLAGS, *flags, "--out", tmp_path / folder)
        files = (tmp_path / folder).glob("*.json")
        return {path.stem: json.loads(path.read_text())["bot"] for path in files}

    rows.load(*pilot.TWO_TEAMS, rows.bot("lint"), rows.change(), rows.card())
    assert write("alone", "--bot", "lint") == {"gate-2026-11-29": "lint"}
    rows.load(rows.bot("rival"))
    assert write("not chosen") == {"gate-2026-11-29": "lint"}
    write("both", "--bot", "lint")
    assert write("both", "--bot", "rival") == {
        "gate-2026-11-29-lint": "lint",
        "gate-2026-11-29-rival": "rival",
    }


def test_until_defaults_to_today(graft):
    load_pilot(1)
    since = today() - timedelta(1)
    found = graft("graft_gate_report", "--installation", 1, "--since", since, "--json").json()
    assert found["until"] == str(today())


def test_a_file_and_a_stored_list_of_the_same_people_agree(graft, tmp_path):
    rows.load(*pilot.TWO_TEAMS, rows.change(), rows.card(), rows.vote(user_id=30))
    file = tmp_path / "allow.txt"
    file.write_bytes(b"\xef\xbb\xbf# leads\r\n\r\n ada : 30 \r\n4\r\n30\r\n")
    stored = graft("graft_pilot_allow_list_store", file, "--name", "Leads", *FLAGS[:4])
    assert stored.out == "stored 2 users in allow-list Leads\n"
    from_file = graft("graft_gate_report", *FLAGS, "--json", "--allow-file", file).json()
    assert from_file == graft("graft_gate_report", *FLAGS, "--json", "--allow-list", "leads").json()
    assert from_file["accuracy"]["n"] == 1
    sha256 = hashlib.sha256(b"4\n30").hexdigest()
    assert from_file["allowList"] == {"count": 2, "sha256": sha256, "parts": None}


def test_a_pilot_supplies_what_is_not_given(graft):
    load_pilot()
    plan = {"type": "pilot", "name": "Autumn", "since": "2026-11-01", "allow_list": "leads"}
    entry = {"type": "allow_list_entry", "installation": 2, "allow_list": "leads", "user_id": 5}
    rows.load(entry, plan | {"installation": 1}, plan | {"installation": 2})
    flags = ["--pilot", "autumn", "--until", pilot.UNTIL, "--json"]
    whole = graft("graft_gate_report", *flags).json()
    assert (whole["pilot"], whole["verdict"], whole["allowList"]["count"]) == ("Autumn", "PASS", 1)
    part = graft("graft_gate_report", *flags, "--installation", 1, "--since", "2026-11-05").json()
    assert (part["since"], len(part["installations"])) == ("2026-11-05", 1)
    assert part["allowList"]["count"] == 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([*FLAGS, "--installation", 77], "unknown installation 77"),
        ([*FLAGS, "--installation", 3], "made-up teams cannot share a report"),
        ([*FLAGS, "--installation", 4], "installation 4 is not enrolled"),
        ([*FLAGS, "--installation", "9" * 30], "not a whole number"),
        ([*FLAGS, "--until", "2026-10-01"], "empty or reversed"),
        ([*FLAGS, "--since", "1.11.2026"], "YYYY-MM-DD"),
        (["--installation", 1], "first day"),
        (["--installation", 1, "--since", "2999-01-01"], "no whole day has passed"),
        (["--pilot", "nope"], "unknown pilot 'nope'"),
        ([*FLAGS, "--allow-list", "nope"], "unknown allow-list 'nope'"),
        ([*FLAGS, "--allow-file", "logins.txt"], "logins.txt: line 2: a login needs its user id"),
        ([*FLAGS, "--allow-file", "crowd.txt"], "at most 20,000 users"),
        ([*FLAGS, "--allow-file", "absent.txt"], "cannot read absent.txt"),
        ([*FLAGS, "--out", "logins.txt/reports"], "cannot write"),
    ],
)
def test_bad_input_exits_2_with_one_line(graft, tmp_path, monkeypatch, flags, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "logins.txt").write_text("7\nada\n")
    (tmp_path / "crowd.txt").write_text("\n".join(map(str, range(1, MAX_USERS + 2))))
    rows.load(*pilot.TWO_TEAMS, rows.installation(3, made_up=True))
    Installation.objects.create(id=4, account="stranger")
    result = graft("graft_gate_report", *flags)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert cause in result.err


def test_the_largest_allow_list_works(report):
    rows.load(*pilot.TWO_TEAMS, rows.change(), rows.card(), rows.vote(user_id=MAX_USERS))
    assert report(allowed=range(1, MAX_USERS + 1)).accuracy.n == 1
