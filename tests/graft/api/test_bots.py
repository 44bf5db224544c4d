"""A team's bots over REST, and the events and tokens that belong to one."""

import pytest
from django.test import Client

from graft.models import Token
from pilots.models import Bot, Card
from tests.support import rows
from tests.support.api import DAYS, Caller, error

BOTS = "/installations/1/bots"


@pytest.fixture
def writer(db):
    rows.load(rows.installation(), rows.repository(), rows.change())
    return Caller("write")


@pytest.fixture
def two(writer):
    rows.load(rows.bot("one"), rows.bot("two"))


@pytest.fixture
def sender(graft):
    def make(*flags):
        made = graft("graft_token_create", "--name=x", "--scope=ingest", "--installation=1", *flags)
        caller = Caller()
        caller.client = Client(headers={"Authorization": f"Bearer {made.out.strip()}"})
        return lambda *events: caller.post("/events", {"events": events})

    return make


def test_a_bot_is_stored_listed_and_replaced(writer):
    keys = {"login": "lint[bot]", "marker": "card", "repositories": [10], "seatUsd": "24.5"}
    stored = writer.send("PUT", f"{BOTS}/Lint", keys).json()
    assert stored.items() >= (keys | {"name": "lint", "pendingMarkers": []}).items()
    assert writer.get(BOTS).json()["items"] == [stored]

    replaced = writer.send("PUT", f"{BOTS}/lint", {}).json()
    assert (replaced["login"], replaced["repositories"], replaced["seatUsd"]) == (None, None, None)


@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [
        ("two words", {}, "must be a slug"),
        ("new", {"marker": "card"}, "a marker needs a login"),
        ("new", {"repositories": [99]}, "no repository 99"),
        ("new", {"monthlyUsd": "-1"}, "monthlyUsd"),
        ("new", {"login": "LINT", "marker": "Card"}, "need different markers"),
    ],
)
def test_a_bad_bot_is_refused(writer, name, keys, cause):
    rows.load(rows.bot(login="lint[bot]", marker="card"))
    status, message = error(writer.send("PUT", f"{BOTS}/{name}", keys))

    assert (status, Bot.objects.count()) == (422, 1)
    assert cause in message


def test_two_reporting_bots_may_use_one_card_key(writer, two, sender):
    button = rows.vote(source="button")
    assert sender("--bot=one")(rows.card(), button).status_code == 200
    later = rows.card(created_at="2026-11-11T12:00:00Z", bot="two")
    assert sender("--bot=two")(later, button | {"verdict": "down"}).status_code == 200

    assert sorted(Card.objects.values_list("bot__name", "votes__verdict")) == [
        ("one", "up"),
        ("two", "down"),
    ]
    assert writer.get("/gate/report", installation=1, bot="two", **DAYS).json()["bot"] == "two"
    assert error(writer.get("/gate/report", installation=1, **DAYS))[0] == 422


@pytest.mark.parametrize("name", ["two", "unknown"])
def test_a_token_sends_only_its_own_bots_events(two, sender, name):
    status, message = error(sender("--bot=one")(rows.card(), rows.card(key="b", bot=name)))

    assert (status, Card.objects.count()) == (422, 0)
    assert "one, two" in message


@pytest.mark.parametrize("flags", [[], ["--bot=three"]])
def test_an_ingest_token_needs_one_of_the_teams_bots(two, graft, flags):
    made = graft("graft_token_create", "--name=x", "--scope=ingest", "--installation=1", *flags)

    assert (made.code, Token.objects.filter(scope="ingest").count()) == (2, 0)
    assert "one, two" in made.err


def test_a_token_made_before_any_bot_stays_with_the_first(writer, sender):
    send = sender()
    assert (send(rows.vote(source="button")).status_code, Bot.objects.count()) == (422, 0)
    send(rows.card())
    rows.load(rows.bot("rival"))
    send(rows.card(key="b"))

    assert list(Card.objects.values_list("bot__name", flat=True)) == ["unnamed"] * 2


def test_removal_keeps_the_data_until_it_is_deleted(writer, two, sender):
    send = sender("--bot=one")
    send(rows.card())
    assert writer.send("DELETE", f"{BOTS}/one").status_code == 204
    assert "has been removed" in error(send(rows.card(key="b")))[1]
    assert Caller("write", 1).send("DELETE", f"{BOTS}/one", deleteData="true").status_code == 403
    assert Card.objects.count() == 1

    writer.send("DELETE", f"{BOTS}/one", deleteData="true")
    assert (Card.objects.count(), Bot.objects.get().name) == (0, "two")


def test_daily_counters_can_be_one_bots(writer, two):
    rows.load(rows.card(bot="one"), rows.card(bot="two"), rows.card(bot="two", key="b"))

    for name, cards in (("one", 1), ("two", 2)):
        [day] = writer.get("/metrics/daily", bot=name, **DAYS).json()["items"]
        assert (day["counts"]["cardsOk"], day["counts"]["prsOpened"]) == (cards, 1)
