import pytest

from tests.support.api import Caller, add_team


@pytest.fixture
def acme(db):
    return add_team(1)


@pytest.fixture
def operator(db):
    """A write token for every team."""
    return Caller("write")
