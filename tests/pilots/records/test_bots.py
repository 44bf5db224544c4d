"""Bots in record files."""

import json

import pytest

from pilots.models import Bot, Card, Installation
from tests.support import rows

TEAM = [rows.installation(), rows.repository(), rows.change()]
SOURCE = {"type": "card_source", "installation": 1, "login": "lint[bot]", "marker": "card"}


@pytest.fixture
def load(db, graft, tmp_path):
    def run(*records):
        (tmp_path / "in.jsonl").write_text(rows.as_file(records))
        return graft("graft_import", tmp_path / "in.jsonl")

    return run


def test_bots_and_their_rows_survive_an_export(load, graft):
    priced = rows.bot("one", repositories=[10], seat_usd="24.5", seats=3, removed_at=rows.NOON)
    parts = (rows.card, rows.display, rows.vote, rows.spend)
    load(
        *TEAM,
        priced,
        rows.bot("two"),
        *(part(bot=name) for name in ("one", "two") for part in parts),
    )
    first = graft("graft_export", "--installation", 1).out
    Installation.objects.all().delete()
    load(*map(json.loads, first.splitlines()))

    assert graft("graft_export", "--installation", 1).out == first
    assert any(priced.items() <= json.loads(line).items() for line in first.splitlines())
    assert first.count('"bot":"one"') == first.count('"bot":"two"') == 4


@pytest.mark.parametrize("part", [rows.card, rows.display, rows.vote, rows.spend])
@pytest.mark.parametrize("keys", [{}, {"bot": "three"}])
def test_a_missing_or_unknown_bot_stores_nothing(load, part, keys):
    result = load(*TEAM, rows.bot("one"), rows.bot("two"), rows.card(bot="one"), part(**keys))

    assert (result.code, Installation.objects.count()) == (2, 0)
    assert "line 7" in result.err
    assert "has the bots one, two" in result.err


def test_a_vote_cannot_name_another_bots_card(load):
    result = load(
        *TEAM, rows.bot("one"), rows.bot("two"), rows.card(bot="one"), rows.vote(bot="two")
    )

    assert (result.code, "unknown card 'a'" in result.err) == (2, True)


def test_a_bot_cannot_list_another_teams_repository(load):
    result = load(
        *TEAM, rows.installation(2, "globex"), rows.bot(installation=2, repositories=[10])
    )

    assert (result.code, "installation 2 has no repository 10" in result.err) == (2, True)


@pytest.mark.parametrize("files", [1, 2])
def test_a_card_source_names_the_cards_that_came_before_it(load, files):
    before, after = [*TEAM, rows.card()], [SOURCE, rows.vote(), rows.card(key="b", bot="lint")]
    for records in [before + after] if files == 1 else [before, after]:
        assert load(*records).code == 0

    assert list(Card.objects.values_list("bot__name", flat=True)) == ["lint", "lint"]
    assert Bot.objects.get().marker == "card"
