"""Whether a team takes part is defined on its model, and nowhere else."""

import re

from tests.support.processes import ROOT

TESTS_A_COLUMN = re.compile(
    r"\b(?:if|not|and) [\w.]*\.(?:enrolled_at|purge_started_at)\b"
    r"|__(?:enrolled_at|purge_started_at)|(?:enrolled_at|purge_started_at)(?:__| IS )"
)


def test_only_the_model_tests_the_enrolment_columns():
    packages = ("gate", "graft", "incidents", "metrics", "pilots")
    paths = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    paths += (ROOT / "templates").rglob("*.html")
    found = [path for path in paths if TESTS_A_COLUMN.search(path.read_text())]
    assert found == [ROOT / "pilots/models/teams.py"]
