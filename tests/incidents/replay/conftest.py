import os
import shutil
import tempfile

import pytest

from incidents.replay.sandbox import landlock
from incidents.replay.sandbox.hidden import RESULT_LINKS
from tests.support.replay import RIGHT, add_incident, filing, make_repository


@pytest.fixture(autouse=True)
def _no_earlier_results(settings):
    """The sandbox hides each earlier replay's results, and those of other tests would slow it."""
    shutil.rmtree(settings.GRAFT_DATA_DIR / RESULT_LINKS, ignore_errors=True)


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A repository that tests share, and so must not change."""
    return make_repository(tmp_path_factory.mktemp("replay") / "service")


@pytest.fixture
def pack(tmp_path):
    return add_incident(tmp_path / "pack").parent


@pytest.fixture
def clones(tmp_path, monkeypatch):
    """The folder in which clones are made."""
    folder = tmp_path / "clones"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def sandbox():
    """Skip a test that runs a command where there is no sandbox. In CI, let it fail."""
    if landlock.abi_version() < landlock.MIN_ABI and not os.environ.get("CI"):
        pytest.skip("needs Landlock, in Linux 6.2 or newer")


@pytest.fixture
def outbox(tmp_path, sandbox):
    """A folder that `replay` lets the command write to, to show what it saw."""
    folder = tmp_path / "outbox"
    folder.mkdir()
    return folder


@pytest.fixture
def replay(graft, service, pack, clones, outbox):
    """Replay `pack` with a local command, which by default files the right report."""

    def run(*arguments, command=None):
        local = ["--command", command or filing(RIGHT), "--command-is-local"]
        repository = [] if "--repository" in arguments else ["--repository", service]
        return graft(
            "graft_pilot_run", pack, *repository, *local, "--command-write", outbox, *arguments
        )

    return run


@pytest.fixture
def incident_result(replay):
    """The JSON of the pack's first incident."""

    def run(*arguments, **options):
        result = replay("--format", "json", *arguments, **options)
        assert result.code == 0, result.err
        return result.json()["incidents"][0]

    return run
