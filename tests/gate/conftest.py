import pytest

from gate.report import build_report
from gate.scope import resolve_scope
from tests.support import pilot


@pytest.fixture
def report(db):
    """The report on teams 1 and 2 for the first four weeks of November 2026."""

    def build(**choices):
        usual = {"installations": [1, 2], "since": pilot.SINCE, "until": pilot.UNTIL}
        return build_report(resolve_scope(**usual | choices))

    return build
