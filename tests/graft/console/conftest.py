import pytest

from tests.support import console, pilot, rows


@pytest.fixture
def viewer(db):
    return console.client_of("viewer")


@pytest.fixture
def coordinator(db):
    return console.client_of("coordinator")


@pytest.fixture
def superuser(db):
    return console.client_of("superuser")


@pytest.fixture
def teams(db):
    """acme and globex, with a repository each."""
    rows.load(*pilot.TWO_TEAMS)
