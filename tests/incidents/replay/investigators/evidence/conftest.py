import pytest

from incidents.replay.investigators.evidence.investigator import investigate
from tests.support.evidence import ALERT, deploys
from tests.support.replay import write
from tests.support.shop import LANGUAGES, make_shop


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """In each language, a shop whose deploy broke `zone_of`, which is in no frame."""
    folder = tmp_path_factory.mktemp("shops")
    return {
        name: make_shop(folder / name, {"zones": "prefix(postcode)"}, name) for name in LANGUAGES
    }


@pytest.fixture
def shop(tmp_path):
    return lambda files=None, **changes: make_shop(tmp_path / "shop", changes, files=files)


@pytest.fixture
def explain(tmp_path, shops):
    """Investigate. Unless `files` say otherwise, there was a deploy five minutes before."""

    def run(files, repository=shops["python"]):
        given = {"alert.txt": ALERT, "deploys.log": deploys()} | files
        write(tmp_path / "bundle", {name: text for name, text in given.items() if text is not None})
        return investigate(repository, tmp_path / "bundle")

    return run
