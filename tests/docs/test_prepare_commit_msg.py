"""The hook, as git runs it in a real repository."""

import os
import shutil
import subprocess

import pytest

from pilots.sync.provenance import agents_named
from tests.support.processes import ROOT

AGENT = {
    "GRAFT_AGENT": "claude",
    "GRAFT_MODEL": "opus",
    "GRAFT_TASK": "PAY-12",
    "GRAFT_SESSION": "s1",
}
TRAILERS = "Graft-Agent: claude\nGraft-Model: opus\nGraft-Task: PAY-12\nGraft-Session: s1"


@pytest.fixture
def git(tmp_path):
    folder = tmp_path / "a repository"
    folder.mkdir()
    clean = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "GIT_CONFIG_NOSYSTEM": "1"}

    def run(*arguments, **env):
        who = ["-c", "user.name=Made Up", "-c", "user.email=made-up@example.com"]
        command = ["git", *who, *arguments]
        return subprocess.check_output(command, cwd=folder, env=clean | env, text=True).strip()

    run("init", "--quiet", "--initial-branch", "main")
    shutil.copy(ROOT / "docs/pilots/prepare-commit-msg", folder / ".git/hooks")
    run("commit", "--allow-empty", "-m", "Start")
    return run


def commit(git, *arguments, **env):
    git("commit", "--allow-empty", *arguments, **env)
    return git("log", "-1", "--format=%B")


def test_it_adds_the_four_trailers_which_the_console_reads(git):
    message = commit(git, "-m", "fix: round down", **AGENT)

    assert message == f"fix: round down\n\n{TRAILERS}"
    assert agents_named([message]) == {"claude"}


def test_it_adds_none_twice(git):
    first = commit(git, "-m", "Fix", **AGENT)
    assert commit(git, "--amend", "--no-edit", **AGENT | {"GRAFT_SESSION": "s2"}) == first
    assert commit(git, "-m", first, "-m", "An afterthought.", **AGENT).count("Graft-") == 4


@pytest.mark.parametrize("agent", [{}, {"GRAFT_AGENT": ""}, {"GRAFT_AGENT": " \n"}])
def test_it_does_nothing_without_an_agent(git, agent):
    assert commit(git, "-m", "Fix", GRAFT_MODEL="opus", **agent) == "Fix"


def test_it_leaves_out_what_is_not_set_and_joins_other_trailers(git):
    message = commit(git, "-s", "-m", "Fix", "-m", "Before\n---\nAfter", GRAFT_AGENT="aider")

    assert message.endswith(
        "After\n\nSigned-off-by: Made Up <made-up@example.com>\nGraft-Agent: aider"
    )


def test_a_value_stays_text_on_one_line(git):
    task = "-n $(false) `x` %s 'é'\r\nGraft-Culprit: #1"
    message = commit(git, "-m", "Fix", GRAFT_AGENT="claude", GRAFT_TASK=task)

    assert message.splitlines()[-1] == "Graft-Task: -n $(false) `x` %s 'é' Graft-Culprit: #1"


def test_it_works_with_a_message_written_in_an_editor(git, tmp_path):
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\n{ printf Fix; cat "$1"; } > "$1.new" && mv "$1.new" "$1"\n')
    editor.chmod(0o700)

    assert commit(git, "--verbose", GIT_EDITOR=str(editor), **AGENT) == f"Fix\n\n{TRAILERS}"


@pytest.mark.parametrize("concluded_by_hand", [False, True])
def test_it_leaves_a_merge_alone(git, concluded_by_hand):
    git("switch", "--quiet", "--create", "topic")
    commit(git, "-m", "Work")
    git("switch", "--quiet", "main")
    if concluded_by_hand:
        git("merge", "--no-ff", "--no-commit", "topic", **AGENT)
        commit(git, "-m", "Merge", **AGENT)
    else:
        git("merge", "--no-ff", "-m", "Merge", "topic", **AGENT)

    assert commit(git, "--amend", "--no-edit", **AGENT) == "Merge"
