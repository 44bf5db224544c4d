import pytest

from pilots.sync import operations
from tests.support import rows
from tests.support.live import CARD, ago, card_source


@pytest.fixture
def api(db, github):
    """The one repository of an enrolled team that watches `lint[bot]`."""
    rows.load(rows.installation(), card_source())
    return github.team().repository()


@pytest.fixture
def bot(github):
    return github.bot("lint", 900)


@pytest.fixture
def ann(api):
    return api.member("ann", id=201)


@pytest.fixture
def pull(api):
    return api.pull(1, at=ago(hours=10))


@pytest.fixture
def card(pull, bot):
    return pull.comment(bot, CARD, ago(hours=9))


@pytest.fixture
def sync():
    return lambda team=rows.TEAM: operations.perform(operations.sync, team)


@pytest.fixture
def sweep():
    return lambda team=rows.TEAM: operations.perform(operations.sweep, team)
