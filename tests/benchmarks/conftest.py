"""Gathers each benchmark's figures into the table that `make bench` prints."""

import compileall

import pytest
from django.db import connection

from pilots.lib.markdown import table
from tests.support.processes import ROOT

HEADER = ["What", "Size", "Database", "Seconds", "MB", "Queries", "Against its target"]
_rows = []


@pytest.fixture(scope="session", autouse=True)
def bytecode():
    """Compile as pip does, or the first command that is timed would do that work too."""
    for package in ROOT.glob("*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=1)


@pytest.fixture
def figures():
    """Add a row: `figures("graft import", "100,000 records", cost, "21,000 a second")`."""

    def add(what, size, cost=None, note=""):
        seconds = f"{cost.seconds:.3f}" if cost else ""
        megabytes = f"{cost.megabytes:.0f}" if cost and cost.megabytes else ""
        queries = cost.queries if cost and cost.queries is not None else ""
        _rows.append([what, size, connection.display_name, seconds, megabytes, queries, note])

    return add


def pytest_terminal_summary(terminalreporter):
    if _rows:
        terminalreporter.write_line(f"\n{table(HEADER, _rows)}\n")
