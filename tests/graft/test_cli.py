import subprocess
import sys

import pytest
from django.core.management import get_commands

from graft.cli import join_command
from tests.support import rows
from tests.support.processes import ROOT

OURS = sorted(name for name in get_commands() if name.startswith("graft_"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("gate report --json", "graft_gate_report --json"),
        ("pilot sync-reviewers", "graft_pilot_sync_reviewers"),
        ("pilot sync --since x", "graft_pilot_sync --since x"),
        ("pilot allow-list resolve file", "graft_pilot_allow_list_resolve file"),
        ("graft_export", "graft_export"),
        ("migrate gate", "migrate gate"),
    ],
)
def test_words_spell_a_command(typed, meant):
    assert join_command(typed.split(), get_commands()) == meant.split()


def test_the_overview_lists_every_command(processes):
    listed = processes.run("--help").stdout
    assert [
        name for name in OURS if name[6:].replace("_", " ") not in listed.replace("-", " ")
    ] == []


@pytest.mark.parametrize(
    ("words", "env", "cause"),
    [
        ("gate verdict", {}, "unknown command 'gate verdict'"),
        ("gate report", {"GRAFT_SYNC_CRON": "hunter2"}, "GRAFT_SYNC_CRON must be"),
        ("gate report", {"DATABASE_URL": ""}, "run `graft migrate`"),
        ("gate report", {"DATABASE_URL": "postgres://u:hunter2@127.0.0.1:9/d"}, "cannot open"),
        ("migrate", {"DATABASE_URL": "postgres://u:hunter2@127.0.0.1:9/d"}, "cannot use"),
        ("migrate", {"DATABASE_URL": "postgres://127.0.0.1:9/d?pool=true"}, "ask for a pool"),
        ("gate report", {"GRAFT_AGENT_LOGINS": '["hunter2"]'}, "must be logins"),
    ],
)
def test_a_mistake_exits_2_with_one_line(processes, tmp_path, words, env, cause):
    done = processes.run(*words.split(), GRAFT_DATA_DIR=str(tmp_path / "new"), **env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(
    ("words", "shown"), [("help gate report", "--allow-file"), ("gate --help", "gate report")]
)
def test_help_is_found_however_it_is_asked_for(processes, words, shown):
    assert shown in processes.run(*words.split()).stdout


def test_a_report_starts_without_the_slow_libraries(processes):
    command = [sys.executable, "-X", "importtime", ROOT / "manage.py", "gate", "report"]
    log = subprocess.run(command, env=processes.env, capture_output=True, text=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "gate.report" in imported
    assert not imported & {"requests", "ninja", "rich", "jwt", "yaml", "graft.console"}


def test_an_export_is_utf_8_in_any_locale(processes):
    rows.load(rows.installation(account="Zoë"))
    done = processes.run("export", "--installation", 1, PYTHONIOENCODING="ascii")
    assert '"account":"Zoë"' in done.stdout


def test_help_spells_a_command_as_it_is_typed(processes):
    shown = processes.run("pilot", "sweep-feedback", "--help").stdout
    assert shown.startswith("usage: graft pilot sweep-feedback [")
