"""What a sandboxed command can reach. Every file, socket and process here is the test's own."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from incidents.replay.sandbox import landlock
from incidents.replay.sandbox.rules import subtrees_without
from tests.support.replay import KNOWN, NAME, RIGHT, add_incident, filing, git, python, write


@pytest.fixture
def succeeding(replay, outbox):
    """Run each shell command in one investigation, and return those that succeeded."""

    def run(commands, *flags):
        (outbox / "done").write_text("")
        lines = [f"({line}) && echo {n} >> {outbox}/done" for n, line in enumerate(commands)]
        result = replay(*flags, command="\n".join([*lines, filing(RIGHT)]))
        assert "1 of 1 incidents matched" in result.out, result.err
        return [commands[int(n)] for n in (outbox / "done").read_text().split()]

    return run


def test_answers_and_secrets_cannot_be_read(succeeding, replay, pack, service, tmp_path, settings):
    settings.GRAFT_DATA_DIR = tmp_path / "data"
    settings.GRAFT_ENV_FILE = tmp_path / "own/.env"
    settings.GITHUB_APP_PRIVATE_KEY_PATH = tmp_path / "own/app.pem"
    secrets = ["data/secret", "own/.env", "own/app.pem", "out/notes", "ids.json", "linked.yaml"]
    secrets += ["clones/graft-replay-other/clone/file"]
    write(tmp_path, dict.fromkeys(secrets, "{}") | {"linked.yaml": KNOWN, "own/other": "x"})
    (pack / NAME / "known-cause.yaml").unlink()
    (pack / NAME / "known-cause.yaml").symlink_to(tmp_path / "linked.yaml")
    replay("--out", tmp_path / "earlier")
    secrets += ["earlier/pilot.json", "earlier/pilot.md", f"earlier/{NAME}/report.json"]

    allowed = [f"cat {tmp_path}/own/other", "cat src/money.py", 'cat "$GRAFT_PROMPT_PATH"']
    denied = [f"cat {tmp_path / name}" for name in secrets]
    denied += [f"cat {pack / NAME}/revision", f"ls {pack}", f"git -C {service} log"]
    denied += [f"cat {service}/src/money.py", f"ln {pack / NAME}/revision hard"]
    denied += [f"ln -s {pack / NAME}/revision soft && cat soft"]
    flags = ["--out", tmp_path / "out", "--identifiers", tmp_path / "ids.json"]
    assert succeeding(allowed + denied, *flags) == allowed
    assert succeeding(allowed + denied, *flags, "--no-sandbox") == allowed + denied


@pytest.mark.parametrize("option", ["--shared", "--no-local"])
def test_a_repository_that_the_source_was_cloned_from_is_hidden(
    succeeding, service, tmp_path, option
):
    git(tmp_path, "clone", "--quiet", option, service, "copy")
    if option == "--shared":
        git(tmp_path / "copy", "remote", "remove", "origin")
    assert succeeding([f"git -C {service} log"], "--repository", tmp_path / "copy") == []


def test_it_writes_only_to_its_own_folders(succeeding, pack, tmp_path):
    write(tmp_path, {"other/file": "kept"})
    other = tmp_path / "other"
    allowed = ["touch new", "mkdir a && mv new a", 'touch "$HOME/a" "$TMPDIR/b"']
    allowed += ["echo > /dev/null", "echo > /dev/stderr", "git tag mine"]
    denied = [f"echo > {other}/file", f"rm {other}/file", f"mkdir {other}/new", "mkdir ../new"]
    denied += [python(f"import os; os.truncate('{other}/file', 0)"), f"echo > {pack}/new"]
    denied += ['echo > "$GRAFT_PROMPT_PATH"', "mv ../clone ../moved"]
    assert succeeding(allowed + denied) == allowed
    assert (other / "file").read_text() == "kept"


def test_another_process_is_closed_to_it(succeeding):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env={"MADE_UP_KEY": "x"}) as other:
        denied = [f"cat /proc/{other.pid}/{name}" for name in ("cmdline", "environ", "status")]
        denied += [f"readlink /proc/{other.pid}/cwd"]
        denied += [f"kill -0 {other.pid}"] if landlock.abi_version() >= 6 else []
        assert succeeding(denied) == []
        assert succeeding(denied, "--no-sandbox") == denied


def test_a_lone_program_reads_its_own_process(replay):
    assert "Pid:" in replay(command="cat /proc/self/status").err


def test_it_reaches_a_server_on_loopback(succeeding):
    with socket.create_server(("127.0.0.1", 0)) as server:
        call = python(f"import socket; socket.create_connection({server.getsockname()})")
        assert succeeding([call]) == [call]


def test_a_passed_home_is_its_own_but_for_what_is_hidden(succeeding, tmp_path, pack, monkeypatch):
    write(tmp_path, {".agent/login": "made up", "bin/tool": ""})
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path}/bin")
    allowed = ["cat ~/.agent/login", "echo new > ~/.agent/login", "mkdir ~/.agent/sessions"]
    denied = [f"cat ~/pack/{NAME}/known-cause.yaml", "mv ~/pack ~/.agent", "echo > ~/bin/git"]
    assert succeeding(allowed + denied, "--command-env", "HOME") == allowed


@pytest.mark.parametrize("command", ["./my-agent", "{python} {folder}/my-agent"])
def test_an_agent_beside_the_pack_imports_its_modules(
    incident_result, tmp_path, monkeypatch, command
):
    agent = f"#!{sys.executable}\nimport os, helper\nos.system(helper.FILE)\n"
    write(tmp_path, {"my-agent": agent, "helper.py": f"FILE = {filing(RIGHT)!r}"})
    (tmp_path / "my-agent").chmod(0o700)
    monkeypatch.chdir(tmp_path)
    command = command.format(python=sys.executable, folder=tmp_path)
    assert incident_result(command=command)["status"] == "matched"


def test_an_agent_kept_in_the_repository_runs_and_cannot_read_it(
    incident_result, service, tmp_path, monkeypatch
):
    git(tmp_path, "clone", "--quiet", service, "copy")
    script = f'#!/bin/sh\ncat "$(dirname "$0")/src/money.py" || {filing(RIGHT)}'
    write(tmp_path, {"copy/my-agent": script})
    (tmp_path / "copy/my-agent").chmod(0o700)
    monkeypatch.chdir(tmp_path / "copy")
    assert incident_result("--repository", ".", command="./my-agent")["status"] == "matched"


def test_a_hidden_or_missing_folder_cannot_be_opened_up(replay, pack, tmp_path):
    assert "the sandbox hides it" in replay("--command-write", pack / NAME).err
    assert "does not exist" in replay("--command-write", tmp_path / "typo").err


def test_with_no_sandbox_to_be_had_the_run_is_refused_unless_waived(replay, pack, monkeypatch):
    assert replay("--format", "json", "--out", pack.parent / "out").json()["sandboxed"] is True
    monkeypatch.setattr(landlock, "abi_version", lambda: 0)
    refused = replay()
    assert (refused.code, "--no-sandbox" in refused.err) == (2, True)
    assert not (pack / ".pilot").exists()

    waived = replay("--no-sandbox", "--format", "json")
    assert waived.json()["sandboxed"] is False
    assert "ran with no sandbox" in waived.err
    assert "ran with no sandbox" in next(pack.glob(".pilot/*/pilot.md")).read_text()


@pytest.mark.parametrize("abi", [3, 5, 6])
def test_older_versions_of_landlock_hide_the_pack_too(succeeding, pack, monkeypatch, abi):
    abi = min(abi, landlock.abi_version())
    monkeypatch.setattr(landlock, "abi_version", lambda: abi)
    assert succeeding([f"cat {pack / NAME}/revision", "touch new"]) == ["touch new"]


@pytest.mark.parametrize("flags", [[], ["--no-sandbox"]])
def test_graft_follows_no_link_that_the_command_left(incident_result, tmp_path, clones, flags):
    subprocess.run(filing(RIGHT), shell=True, env={"GRAFT_REPORT_PATH": f"{tmp_path}/answer"})
    (tmp_path / "answer").chmod(0o644)
    answer = (tmp_path / "answer").read_text()
    links = (
        f'ln -sf {tmp_path}/answer "$GRAFT_PROMPT_PATH"; ln -sf {tmp_path}/answer graft-report.json'
    )
    locked = f"mkdir locked && ln -s {tmp_path}/answer locked/link && chmod 500 locked"
    result = incident_result(*flags, command=f"{links}; {locked}")
    assert (result["status"], result["reason"]) == (
        "no_report",
        "cannot read the report: it is a link",
    )
    assert (tmp_path / "answer").read_text() == answer
    assert (tmp_path / "answer").stat().st_mode & 0o777 == 0o644
    assert not list(clones.iterdir())


@pytest.mark.parametrize("make", ["mkfifo", "mkdir"])
def test_a_report_that_is_no_plain_file_is_no_report(incident_result, make):
    assert "not a plain file" in incident_result(command=f'{make} "$GRAFT_REPORT_PATH"')["reason"]


def test_a_folder_nested_very_deep_is_removed(replay, pack, clones):
    add_incident(pack, "second")
    nest = python("import os\nfor _ in range(1500): os.mkdir('d'); os.chdir('d')")
    assert "2 of 2" in replay(command=f"{nest}; {filing(RIGHT)}").out
    assert not list(clones.iterdir())


def test_subtrees_cover_all_but_the_excluded(tmp_path):
    write(tmp_path, dict.fromkeys(["a/b/c", "a/b/d", "a/e/f", "g/h"], ""))
    found = subtrees_without(tmp_path, [tmp_path / "a/b/c", tmp_path / "g", tmp_path / "g/h"])
    assert sorted(path.relative_to(tmp_path) for path in found) == [Path("a/b/d"), Path("a/e")]
    assert list(subtrees_without(tmp_path / "a/b", [tmp_path / "a"])) == []
