"""`make score`, on local repositories only."""

import yaml

from tests.score.packs import score
from tests.score.real import read_list
from tests.support.evidence import TRACEBACKS
from tests.support.replay import commit, git
from tests.support.shop import make_shop, sources


def test_every_listed_incident_has_its_own_name_and_a_source():
    listed = read_list()
    assert len({incident.name for incident in listed.incidents}) == len(listed.incidents)
    assert all(incident.source.startswith("https://") for incident in listed.incidents)


def test_the_made_up_packs_all_match(tmp_path, capsys):
    assert score(tmp_path, None, tmp_path, only="made-up")
    assert capsys.readouterr().out.count("(0 missed, 0 no report, 0 not run)") == 2


def test_an_incident_from_an_unlisted_project_is_scored_as_unseen(tmp_path, capsys):
    (tmp_path / "clones/acme").mkdir(parents=True)
    shop = make_shop(tmp_path / "clones/acme/shop", {"zones": "prefix(postcode)"})
    commit(shop, "Fix", sources({"zones": "upper(prefix(postcode))"}, "python"))
    incident = {
        "name": "lower-case",
        "repository": "acme/shop",
        "before": "v1",
        "revision": "v2",
        "fix": git(shop, "rev-parse", "HEAD"),
        "cites_any": ["shop/zones.py"],
        "source": "made up",
        "traceback": TRACEBACKS["python"],
    }
    listed = tmp_path / "list.yaml"
    listed.write_text(
        yaml.safe_dump({"tuned_on": [], "scored_before": [], "incidents": [incident]})
    )
    assert score(tmp_path, listed, tmp_path / "clones", only="unseen")
    out = capsys.readouterr().out
    assert "from unseen projects\n  1 of 1 incidents matched" in out
    assert "Right at the first file: 1 of 1." in out
