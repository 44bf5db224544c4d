import pytest

from tests.support import rows
from tests.support.github.server import PERSONAL_TOKEN


@pytest.fixture
def api(db, github, settings):
    """The repository acme/api: enrolled here, and empty on the stand-in."""
    settings.GRAFT_BASELINE_GITHUB_TOKEN = PERSONAL_TOKEN
    rows.load(rows.installation(), rows.repository())
    return github.team().repository()


@pytest.fixture
def baseline(graft):
    """Run `graft baseline` for October 2026."""
    october = ["--repo", "acme/api", "--from", "2026-10-01", "--to", "2026-11-01"]
    return lambda *flags: graft("graft_baseline", *october, *flags)
