from gate.saved.upgrades import AddedKey, upgrade


def test_a_key_is_added_to_each_object_on_its_path():
    stored = {"forecast": None, "teams": [{"id": 1}, {"id": 2, "bot": "lint"}], "votes": {}}
    steps = [AddedKey(path, None) for path in ("forecast.odds", "teams.bot", "votes.sent", "gaps")]
    assert upgrade(stored, 0, steps) == {
        "forecast": None,
        "teams": [{"id": 1, "bot": None}, {"id": 2, "bot": "lint"}],
        "votes": {"sent": None},
        "gaps": None,
    }
    assert stored["votes"] == {}


def test_only_the_upgrades_since_a_documents_version_run():
    assert upgrade({}, 1, [AddedKey("old", 1), AddedKey("new", 2)]) == {"new": 2}
