import os
import subprocess

import pytest

from tests.support.processes import eventually
from tests.support.replay import CAUSE, FIX, NAME, RIGHT, add_incident, filing, git, python, write

# Copies out every name, file, link, git object and variable that it can see, in text and in hex.
SEARCH = """
import os, pathlib, subprocess, sys
seen = [os.getcwd(), repr(os.environ), sys.stdin.read()]
for path in pathlib.Path("..").rglob("*"):
    seen.append(str(path))
    if path.is_symlink():
        seen.append(os.readlink(path))
    elif path.is_file():
        seen += [path.read_text("latin-1"), path.read_bytes().hex()]
for words in ("cat-file --batch-all-objects --batch", "config --list", "log --all --reflog"):
    seen.append(subprocess.check_output(["git", *words.split()]).decode("latin-1"))
pathlib.Path({target!r}).write_text("\\n".join(seen))
"""


def test_a_search_finds_no_trace_of_the_answer(replay, service, pack, outbox, monkeypatch):
    monkeypatch.chdir(service)
    monkeypatch.setenv("OLDPWD", str(pack))
    monkeypatch.setenv("PWD", str(service))
    monkeypatch.setenv("PATH", f"{service}/.venv/bin:{pack}:{os.environ['PATH']}")
    (pack / NAME / "bundle/latest.log").symlink_to(pack / NAME / "bundle/app.log")
    replay(command=python(SEARCH.format(target=str(outbox / "seen"))))

    seen = (outbox / "seen").read_text()
    later = git(service, "rev-parse", "main", "main^{tree}", "main:src/money.py", "v2").split()
    hidden = [FIX, CAUSE, NAME, str(pack), str(service), *later]
    assert [text for text in hidden if text in seen] == []
    given = ["penny short", "Speed up", "int(x)", git(service, "rev-parse", "v1")]
    assert [text for text in given if text not in seen] == []


def test_only_named_variables_are_passed_on(replay, monkeypatch, outbox):
    monkeypatch.setenv("AGENT_KEY", "passed")
    monkeypatch.setenv("OTHER_KEY", "kept")
    replay("--command-env", "AGENT_KEY", command=f"env > {outbox}/env")
    assert "AGENT_KEY=passed" in (outbox / "env").read_text()
    assert "OTHER_KEY" not in (outbox / "env").read_text()


def test_a_variable_that_is_unset_or_names_the_pack_exits_2(replay, monkeypatch, pack):
    monkeypatch.setenv("NOTES", f"{pack}/README.md")
    assert "would show where the pack" in replay("--command-env", "NOTES").err
    result = replay("--command-env", "KEY=hush")
    assert (result.code, "hush" in result.err) == (2, False)


def test_nothing_is_remembered_between_incidents(replay, pack):
    add_incident(pack, "second")
    result = replay(command=f'mkdir "$HOME/memory" memory && {filing(RIGHT)}')
    assert "2 of 2 incidents matched" in result.out


def test_the_second_request_says_what_was_wrong(incident_result, outbox):
    second = f'cat > {outbox}/prompt; echo "$GRAFT_RETRY_REASON" > {outbox}/reason'
    result = incident_result(
        command=f'if [ -z "$GRAFT_RETRY_REASON" ]; then {filing({"outcome": "ESCALATED"})}; '
        f"else {second}; {filing(RIGHT)}; fi"
    )
    assert result["status"] == "matched"
    assert (outbox / "reason").read_text() == "the report is not valid: cause is required\n"
    assert "cause is required" in (outbox / "prompt").read_text()
    assert "as many as are at fault, plus 2" in (outbox / "prompt").read_text()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("true", "exited with 0 and wrote no report"),
        ("kill -9 $$", "ended by signal 9"),
        ('echo "{" > "$GRAFT_REPORT_PATH"', "the report is not valid: Invalid JSON"),
        ('head -c 2000000 /dev/zero > "$GRAFT_REPORT_PATH"', "over the limit"),
        (filing(RIGHT | {"files": [{"path": f"f{n}"} for n in range(11)]}), "at most 10 items"),
        (filing(RIGHT | {"files": [{"path": "../x"}]}), "relative to the repository"),
    ],
    ids=range(6),
)
def test_there_is_one_second_request_and_no_third(incident_result, outbox, command, reason):
    result = incident_result(command=f"echo asked >> {outbox}/calls; {command}")
    assert result["status"] == "no_report"
    assert reason in result["reason"]
    assert (outbox / "calls").read_text() == "asked\n" * 2


def test_null_or_one_text_may_stand_for_a_reports_list(incident_result):
    filed = incident_result(command=filing(RIGHT | {"files": None, "settles": "A dump."}))["report"]
    assert (filed["files"], filed["settles"]) == ([], ["A dump."])


def test_a_valid_report_counts_whatever_the_exit_code(incident_result):
    assert incident_result(command=f"{filing(RIGHT)}; exit 3")["status"] == "matched"


@pytest.mark.parametrize("command", ["sleep 600", "exec >&- 2>&-; sleep 600"])
def test_the_time_limit_ends_a_command(incident_result, command):
    result = incident_result("--timeout", "0.2", command=command)
    assert result["status"] == "no_report"
    assert result["reason"] == "the time limit of 0.2 s ran out (--timeout)"


def test_what_a_command_left_running_ends_with_it(incident_result, outbox):
    result = incident_result(command=f"sleep 600 & echo $! > {outbox}/pid; {filing(RIGHT)}")
    assert result["status"] == "matched"
    ps = ["ps", "-o", "stat=", "-p", (outbox / "pid").read_text().strip()]
    eventually(lambda: subprocess.run(ps, capture_output=True).stdout.strip()[:1] in (b"", b"Z"))


def test_a_program_is_found_from_where_you_are(incident_result, replay, tmp_path, monkeypatch):
    write(tmp_path, {"agent": f"#!/bin/sh\n{filing(RIGHT)}"})
    (tmp_path / "agent").chmod(0o700)
    monkeypatch.chdir(tmp_path)
    assert incident_result(command="./agent --fast")["status"] == "matched"
    assert replay(command="./misspelt --fast").code == 2


def test_a_command_that_cannot_start_is_not_run(incident_result):
    result = incident_result(command="no-such-agent-anywhere")
    assert result["status"] == "not_run"
    assert "could not start" in result["reason"]
