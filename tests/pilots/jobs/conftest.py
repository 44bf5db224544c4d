import pytest

from pilots.jobs import kinds


@pytest.fixture
def kind(db, monkeypatch):
    """Register a kind of job for this test: `kind(function, needs_github=True)`."""

    def add(run, name="test", **options):
        monkeypatch.setitem(kinds.job_kinds(), name, kinds.JobKind(name, name, run, **options))

    return add
