"""The release's export imports, and its `pilot.json` keeps its keys."""

from graft.demo.replay import write_replay_demo
from tests.support.released import FOLDER, as_released, released_json


def test_an_export_imports_and_gives_the_same_figures(db, graft):
    assert graft("graft_import", FOLDER / "export.jsonl").code == 0
    report = graft(
        "graft_gate_report", "--pilot", "autumn", "--until", "2026-11-29", "--json"
    ).json()
    released = released_json("report-pass.json")
    for key in ("verdict", "warnings", "reasons", "forecast", "decidedBy"):
        released.pop(key)
    # Two of the three teams have no policy, and the release counted them against the target.
    released["policy"]["meetsTarget"] = True
    assert report["verdict"] == "PASS"
    assert as_released(report, released) == released


def keys_of(value, path=""):
    if isinstance(value, list):
        return set().union(*(keys_of(item, path) for item in value))
    children = value.items() if isinstance(value, dict) else ()
    return {path}.union(*(keys_of(child, f"{path}.{key}") for key, child in children))


def test_a_replay_of_the_same_pack_gives_every_released_key_and_the_same_score(graft, tmp_path):
    pack = write_replay_demo(tmp_path)
    places = ["--repository", tmp_path / "repository", "--out", tmp_path / "out"]
    today = graft("graft_pilot_run", pack, *places, "--format", "json").json()
    released = released_json("pilot.json")
    assert keys_of(released) - keys_of(today) == set()
    assert as_released(today["summary"], released["summary"]) == released["summary"]
