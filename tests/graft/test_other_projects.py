"""Graft, run in another project's checkout, harms nothing and is not stopped by its `.env`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.db import connection

from graft.cli import is_standalone
from graft.demo.replay import write_replay_demo
from tests.support import review_times
from tests.support.github.server import PERSONAL_TOKEN
from tests.support.processes import ROOT, Processes, database_url
from tests.support.released import empty_database

FOREIGN_ENV = "NPM_TOKEN\nDATABASE_URL=mysql://shop:hunter2@127.0.0.1:9/shop\nwhat: is this\n"
POLICY = ROOT / "docs/pilots/graft.service.yaml"


@pytest.fixture
def checkout(tmp_path, monkeypatch, transactional_db):
    """Processes in a service's folder, for a user who has never run Graft."""
    monkeypatch.chdir(tmp_path)
    with Processes(tmp_path) as processes:
        for name in ("DATABASE_URL", "GRAFT_DATA_DIR", "GRAFT_ENV_FILE", "SECRET_KEY"):
            processes.env.pop(name, None)
        processes.env |= {"HOME": str(tmp_path / "home"), "XDG_DATA_HOME": str(tmp_path / "home")}
        yield processes


@pytest.fixture
def service(checkout, tmp_path):
    """The service's own database, named in its `.env`. Gives a function that dumps it."""
    with empty_database(tmp_path):
        url, name = database_url(), connection.settings_dict["NAME"]
        Path(".env").write_text(f"DATABASE_URL={url}\n")
        connect = connection.Database.connect
        create = "CREATE TABLE auth_group AS SELECT 'Viewers' AS name"
        with closing(connect(name if connection.vendor == "sqlite" else url)) as database:
            database.execute(create)
            database.commit()

        def dump():
            if connection.vendor == "sqlite":
                return Path(name).read_bytes()
            with connect(url) as database:
                queries = ["SELECT relname FROM pg_class ORDER BY 1", "TABLE auth_group"]
                return [database.execute(query).fetchall() for query in queries]

        yield dump


@pytest.mark.parametrize(
    "words", ["demo", "migrate", "serve --bind 0", "flush --no-input", "import -"]
)
def test_another_projects_database_is_left_alone(checkout, service, words):
    before = service()
    done = checkout.run(*words.split())
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "holds tables and none of Graft's" in done.stderr
    assert Path(connection.settings_dict["NAME"]).name in done.stderr
    assert service() == before


def test_a_data_folder_in_the_environment_beats_the_files_database(checkout, service, tmp_path):
    before, folder = service(), tmp_path / "data"
    using = f"Using the SQLite database {folder}/graft.sqlite3\n"
    for words in ("demo", "migrate"):
        done = checkout.run(words, GRAFT_DATA_DIR=str(folder))
        assert (done.returncode, using in done.stderr) == (0, True), done.stderr
    assert using in checkout.serve("--no-worker", GRAFT_DATA_DIR=str(folder)).output()
    assert service() == before
    with closing(sqlite3.connect(folder / "graft.sqlite3")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("wal",)


def test_a_first_migration_that_was_cut_short_is_still_grafts(checkout, tmp_path):
    with empty_database(tmp_path):
        checkout.env["DATABASE_URL"] = database_url()
        assert checkout.run("migrate", "contenttypes").returncode == 0
        done = checkout.run("migrate", "sessions")
        assert (done.returncode, done.stderr.startswith("Using the ")) == (0, True), done.stderr


@pytest.mark.parametrize(
    "env_file",
    [FOREIGN_ENV.encode(), b"NAME=caf\xe9", b"GRAFT_SYNC_CRON=x\nGRAFT_PUBLIC_URL=x\nSECRET_KEY"],
)
def test_a_policy_check_reads_no_setting_and_leaves_nothing(checkout, env_file):
    Path(".env").write_bytes(env_file)
    done = checkout.run("policy", "check", POLICY)
    assert (done.returncode, done.stderr) == (0, "")
    assert not Path("home").exists()


def test_a_replay_reads_only_its_own_settings(checkout, tmp_path):
    replay = ["pilot", "run", write_replay_demo(tmp_path), "--repository", "repository"]
    Path(".env").write_text(FOREIGN_ENV)
    assert checkout.run(*replay).returncode == 0
    assert [path.name for path in Path("home").glob("graft/*")] == ["replay-results"]
    assert "GRAFT_INCIDENT_MASK must" in checkout.run(*replay, GRAFT_INCIDENT_MASK="x").stderr
    assert "DATABASE_URL must start" in checkout.run(*replay, "--record").stderr


def test_a_baseline_by_token_leaves_nothing(checkout, github):
    repository = github.team().repository()
    repository.public = True
    review_times.reviewed_pulls(repository, 6)
    Path(".env").write_text(f"{FOREIGN_ENV}GRAFT_BASELINE_GITHUB_TOKEN={PERSONAL_TOKEN}")
    words = "baseline --repo acme/api --from 2026-10-01 --to 2026-11-01 --auth token --dry-run"
    done = checkout.run(*words.split(), GITHUB_API_URL=github.url)
    assert (done.returncode, "acme/api" in done.stdout) == (0, True), done.stderr
    assert not Path("home").exists()


@pytest.mark.parametrize(
    ("words", "standalone"),
    [
        ("compare --repo a/b --auth token", True),
        ("graft_baseline --auth=TOKEN", True),
        ("gate report --help", True),
        ("pilot add pack name --fix abc", True),
        ("", True),
        ("compare --pilot token", False),
        ("baseline --auth app", False),
        ("pilot run pack --record", False),
        ("migrate", False),
    ],
)
def test_which_commands_need_no_database(words, standalone):
    assert is_standalone(words.split()) is standalone


def test_a_misspelt_setting_is_named(checkout):
    Path(".env").write_text("GRAFT_AGENT_LOGIN=hunter2\nNPM_TOKEN\n")
    named = "GRAFT_AGENT_LOGIN is not a setting: did you mean GRAFT_AGENT_LOGINS?\n"
    refused, warned = checkout.run("migrate"), checkout.run("policy", "check", POLICY)
    assert (refused.returncode, refused.stderr) == (2, f"Error: {named}")
    assert (warned.returncode, warned.stderr) == (0, f"Warning: {named}")
    Path(".env").write_text("GRAFT_COLOUR=1\nGRAFT_AGENT=claude\nNPM_TOKEN\n")
    done = checkout.run("diffsettings")
    assert (done.returncode, done.stderr) == (0, "Warning: GRAFT_COLOUR is not a setting\n")
