"""Statuses, files and exit codes, through the command."""

import hashlib
import json
import re
import shutil
import signal
from pathlib import Path

import pytest

from incidents.replay import run
from incidents.replay.results import IncidentResult, Summary
from tests.support.processes import eventually
from tests.support.replay import CAUSE, KNOWN, NAME, RIGHT, WRONG, add_incident, commit, filing, git

# Files whatever report the evidence holds.
ECHO = 'cp "$GRAFT_BUNDLE_PATH/say" "$GRAFT_REPORT_PATH"'
VAGUE = "cause: c\noutcome: DIAGNOSED\n"


@pytest.fixture
def mixed(pack):
    """One incident of each status, for `ECHO`."""
    add_incident(pack, bundle={"say": json.dumps(RIGHT)})
    add_incident(pack, "missed", bundle={"say": json.dumps(WRONG)})
    add_incident(pack, "silent")
    add_incident(pack, "unknown", revision="v9")


def test_stdout_has_the_path_and_the_summary_and_stderr_the_trace(replay, pack, mixed):
    result = replay(command=f"echo thinking; {ECHO}")
    path, line = result.out.splitlines()
    assert result.code == 0
    assert re.fullmatch(r"\.pilot/\d{8}-\d{6}/pilot\.md", str(Path(path).relative_to(pack)))
    assert line == "1 of 4 incidents matched the known cause (1 missed, 1 no report, 1 not run)"
    assert f"[1/4] {NAME}" in result.err
    assert "thinking" in result.err


def test_json_is_the_whole_report(replay, mixed, tmp_path):
    report = replay("--format", "json", "--out", tmp_path / "out", command=ECHO).json()
    assert report == json.loads((tmp_path / "out/pilot.json").read_text())
    counts = {"total": 4, "matched": 1, "missed": 1, "noReport": 1, "notRun": 1, "outcomeOnly": 0}
    assert counts.items() <= report["summary"].items()
    matched, missed, silent, unknown = report["incidents"]
    assert (matched["status"], matched["reason"]) == ("matched", None)
    assert (matched["knownCause"]["cause"], matched["report"]["class"]) == (CAUSE, "code")
    assert missed["status"] == "missed"
    assert missed["reason"].startswith("outcome NOT_CODE_ISSUE, expected DIAGNOSED; ")
    assert silent["status"] == "no_report"
    assert silent["reason"].startswith("the command exited with 1 and wrote no report: cp: ")
    assert unknown["status"] == "not_run"
    assert unknown["reason"] == "revision v9 is not in the repository"


def test_the_files_show_both_causes_and_are_for_the_owner_alone(replay, pack, tmp_path):
    out = tmp_path / "out"
    replay("--out", out)
    modes = {str(path.relative_to(out)): path.stat().st_mode & 0o777 for path in out.rglob("*")}
    own = [f"{NAME}/{name}" for name in ("report.md", "report.json", "digest.md")]
    assert modes == {NAME: 0o700} | dict.fromkeys(["pilot.md", "pilot.json", *own], 0o600)
    assert f"| Cause | {CAUSE} | It rounds down. |" in (out / "pilot.md").read_text()
    assert "interval is 21 to 100%" in (out / "pilot.md").read_text()
    assert "src/money.py" in (out / NAME / "report.md").read_text()
    digest = hashlib.sha256((pack / NAME / "bundle/app.log").read_bytes()).hexdigest()
    assert re.search(rf"app.log +\| 29 +\| {digest}", (out / NAME / "digest.md").read_text())


def test_seven_of_ten_means_40_to_89_percent():
    statuses = ["matched"] * 7 + ["missed", "no_report", "not_run"]
    summary = Summary.of([IncidentResult(name="x", status=status) for status in statuses])
    assert (round(summary.lower, 2), round(summary.upper, 2)) == (0.40, 0.89)


def test_an_investigators_text_stays_text(replay, tmp_path):
    text = "a | <b> [c](d)\n# e \x1b[2J"
    command = "printf '\\033[2J'; " + filing(RIGHT | {"cause": text})
    result = replay("--out", tmp_path / "out", command=command)
    assert r"a \| \<b\> \[c\](d) \# e \\u001b" in (tmp_path / "out/pilot.md").read_text()
    assert "\x1b" not in result.err


def test_an_earlier_runs_report_is_not_left_to_mislead(replay, tmp_path):
    replay("--out", tmp_path / "out")
    replay("--out", tmp_path / "out", command="true")
    assert [path.name for path in (tmp_path / "out" / NAME).iterdir()] == ["digest.md"]


def test_a_vague_diagnosis_is_marked_and_counts_for_the_bar(replay, pack, tmp_path):
    add_incident(pack, known=VAGUE)
    result = replay("--fail-under", "100", "--out", tmp_path / "out")
    assert result.code == 0
    assert result.out.endswith("0 not run); 1 scored on outcome only\n")
    assert "| matched (outcome only) |" in (tmp_path / "out/pilot.md").read_text()


def test_a_vague_diagnosis_can_still_be_missed(incident_result, pack):
    add_incident(pack, known=VAGUE)
    result = incident_result(command=filing(WRONG))
    assert (result["status"], result["outcomeOnly"]) == ("missed", False)


@pytest.mark.parametrize("entry", ["bundle", "revision", "known-cause.yaml"])
def test_an_incomplete_folder_is_not_run(incident_result, pack, entry):
    (pack / NAME / entry).rename(pack / NAME / "misnamed")
    result = incident_result()
    assert (result["status"], result["report"]) == ("not_run", None)
    assert f"has no {entry}" in result["reason"]


def test_a_mistake_in_a_known_cause_stops_only_its_incident(replay, pack):
    add_incident(pack, "0-typo", known="cause: c\noutcome: solved\n")
    typo, other = replay("--format", "json").json()["incidents"]
    assert (typo["status"], other["status"]) == ("not_run", "matched")
    assert typo["reason"].startswith("known-cause.yaml: outcome must be one of ")


def test_a_clone_that_fails_is_not_run(incident_result, service, tmp_path, clones):
    damaged = shutil.copytree(service, tmp_path / "damaged")
    commit(damaged, "Add", {"lost": "lost"})
    blob = git(damaged, "rev-parse", "HEAD:lost")
    (damaged / ".git/objects" / blob[:2] / blob[2:]).unlink()
    add_incident(tmp_path / "pack", revision="main")
    result = incident_result("--repository", damaged)
    assert result["status"] == "not_run"
    assert result["reason"].startswith("cannot clone the revision: ")
    assert not list(clones.iterdir())


def test_a_partial_clone_is_named_as_the_cause(incident_result, service, tmp_path):
    server = "--upload-pack=git -c uploadpack.allowFilter=true upload-pack"
    git(tmp_path, "clone", "-qn", "--filter=blob:none", server, f"file://{service}", "partial")
    result = incident_result("--repository", tmp_path / "partial")
    assert result["status"] == "not_run"
    assert result["reason"].endswith("use a full clone, not a partial one")


def test_a_match_that_may_mislead_says_why(replay, pack, tmp_path):
    add_incident(pack, known=KNOWN + "never_cites: [src/mony.py]\n")
    result = replay("--format", "json", "--out", tmp_path / "out")
    note = "src/mony.py is not a file at the revision"
    (incident,) = result.json()["incidents"]
    assert (incident["status"], incident["notes"]) == ("matched", [note])
    assert f"note: {note}" in result.err
    assert f"Note: {note}." in (tmp_path / "out/pilot.md").read_text()


def test_the_known_cause_is_read_after_the_investigation(incident_result, pack):
    add_incident(pack, known="not yet: [")
    path = pack / NAME / "known-cause.yaml"
    result = incident_result("--no-sandbox", command=f"printf '{KNOWN}' > {path}; {filing(RIGHT)}")
    assert result["status"] == "matched"


def test_a_pattern_that_never_ends_stops_only_its_incident(incident_result, pack, monkeypatch):
    monkeypatch.setattr(run, "PATTERN_SECONDS", 0.05)
    add_incident(pack, known=VAGUE + "no_action: {reason: ['(a+)+b']}")
    result = incident_result(command=filing(RIGHT | {"no_action": "a" * 99}))
    assert result["reason"] == "known-cause.yaml: a pattern takes too long to match"


def test_repeating_shows_what_matches_only_sometimes(replay, tmp_path, outbox):
    once = outbox / "once"
    command = f"if mkdir {once}; then {filing(WRONG)}; else {filing(RIGHT)}; fi"
    report = replay("--repeat", 3, "--format", "json", "--out", tmp_path / "o", command=command)
    (result,) = report.json()["incidents"]
    assert (result["status"], result["matches"], result["attempts"]) == ("missed", 2, 3)
    assert result["report"]["cause"] == WRONG["cause"]
    assert report.json()["summary"]["sometimes"] == 1
    assert "missed (matched 2 of 3)" in (tmp_path / "o/pilot.md").read_text()


@pytest.mark.parametrize(("bar", "code"), [("0", 0), ("50", 0), ("50.01", 1), ("100%", 1)])
def test_an_incident_not_run_counts_against_the_bar(replay, pack, bar, code):
    (pack / "empty").mkdir()
    result = replay("--fail-under", bar)
    assert result.code == code
    assert ("1 of 2 matched (50.0%), which is under --fail-under" in result.err) == bool(code)
    assert Path(result.out.splitlines()[0]).exists()


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        (["--format", "xml"], "invalid choice"),
        *((["--fail-under", bar], "from 0 to 100") for bar in ("-1", "100.1", "nan", "most")),
        (["--repeat", "0"], "from 1 to 100"),
        (["--timeout", "0"], "from 0.1 to 86400"),
        (["--out", "~nobody-by-this-name/x"], "no home folder"),
        (["--label", "x"], "goes with --record"),
        (["--investigator", "evidence"], "--command goes with --investigator command"),
    ],
)
def test_a_bad_option_exits_2_in_one_line(replay, pack, arguments, fault):
    result = replay(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (2, "", 1)
    assert fault in result.err
    assert not (pack / ".pilot").exists()


@pytest.mark.parametrize("name", ["pack", "missing"])
def test_a_bad_repository_exits_2(replay, tmp_path, name):
    result = replay("--repository", tmp_path / name)
    assert result.code == 2
    assert "as the repository" in result.err


@pytest.mark.parametrize(
    ("remove", "fault"), [("", "cannot read the pack"), (NAME, "no incidents")]
)
def test_a_bad_pack_exits_2(replay, pack, remove, fault):
    shutil.rmtree(pack / remove)
    result = replay()
    assert result.code == 2
    assert fault in result.err


def test_the_default_repository_is_the_one_you_are_in(graft, sandbox, service, pack, monkeypatch):
    monkeypatch.chdir(service / "src")
    result = graft("graft_pilot_run", pack, "--command", filing(RIGHT), "--command-is-local")
    assert "1 of 1 incidents matched" in result.out


def test_clones_are_removed_whatever_the_incident_came_to(replay, mixed, clones):
    assert replay(command=f"chmod 500 src; {ECHO}").code == 0
    assert not list(clones.iterdir())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_cleans_up_and_keeps_its_results(
    processes, sandbox, service, pack, clones, tmp_path, stop
):
    add_incident(pack, bundle={"say": json.dumps(RIGHT)})
    add_incident(pack, "slow")
    # A shell's background job ignores Ctrl-C, and its children inherit that.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    running = processes.start(
        *("graft_pilot_run", pack, "--repository", service, "--out", tmp_path / "out"),
        *("--command", f"{ECHO} || {{ echo waiting; sleep 600; }}", "--command-is-local"),
        TMPDIR=str(clones),
    )
    signal.signal(signal.SIGINT, usual)
    eventually(lambda: "waiting" in running.output())
    running.process.send_signal(stop)
    assert running.process.wait(60) == 130
    report = json.loads((tmp_path / "out/pilot.json").read_text())
    assert report["interrupted"]
    assert [(each["status"], each["reason"]) for each in report["incidents"]] == [
        ("matched", None),
        ("not_run", "interrupted"),
    ]
    assert not list(clones.iterdir())
