import json
from dataclasses import dataclass

import hypothesis
import pytest
from django.core.management import get_commands, load_command_class
from django.db import connections

from tests.support.processes import Processes

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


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
