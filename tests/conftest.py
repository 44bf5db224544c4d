import gc
import json
import os
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import hypothesis
import pytest
from django.core.management import get_commands, load_command_class
from django.db import connections

from tests.support.github.server import GitHub
from tests.support.processes import Processes

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
gc.set_threshold(50_000)  # as `graft` sets it


def pytest_xdist_auto_num_workers():
    return os.cpu_count() + 1  # The extra one works while a test waits for a server.


def pytest_collection_finish():
    gc.freeze()  # What has been imported stays, so the garbage collector need not scan it again.


@dataclass
class Result:
    code: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)


@pytest.fixture
def graft(capsys, monkeypatch):
    """Run a command in this process, as the command line would: `graft("graft_export", ...)`."""

    def run(name, *arguments):
        capsys.readouterr()
        command = load_command_class(get_commands()[name], name)
        code = 0
        with monkeypatch.context() as patch:
            patch.setattr(connections, "close_all", lambda: None)
            try:
                command.run_from_argv(["graft", name, *map(str, arguments)])
            except SystemExit as stop:
                code = stop.code
        return Result(code, *capsys.readouterr())

    return run


@pytest.fixture
def processes(transactional_db, tmp_path):
    """Start real `graft` processes on the test's database. They end with the test."""
    with Processes(tmp_path) as started:
        yield started


@pytest.fixture
def github(settings, monkeypatch):
    """A GitHub stand-in that this process is pointed at. Give other processes `github.env`."""
    with TemporaryDirectory() as folder, GitHub(Path(folder)) as server:
        for name, value in server.env.items():
            setattr(settings, name, value)
        settings.GITHUB_APP_PRIVATE_KEY_PATH = server.key_path
        monkeypatch.setattr("pilots.github.client.sleep", server.waits.append)
        yield server
