"""The bot's events, sent as the bot sends them."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from gate.report import judge
from gate.scope import resolve_scope
from graft.tokens import recognise_token
from pilots.events.schema import MAX_EVENTS
from pilots.lib.window import today
from pilots.models import Card, Change, Display, Installation, Job, ModelPrice, Spend, Vote
from pilots.records.store import export_records
from pilots.sync.operations import perform, sweep
from tests.support import rows
from tests.support.api import Caller, error
from tests.support.jobs import run_due_jobs
from tests.support.pilot import SINCE, TWO_TEAMS, UNTIL

LATER = "2026-11-11T12:00:00Z"


def button(number=1, **keys):
    return rows.vote(number, source="button", **keys)


def everything(number=1):
    return [kind(number) for kind in (rows.card, rows.display, button, rows.spend, rows.verdict)]


def stored():
    return [list(export_records(team)) for team in Installation.objects.all()], Job.objects.count()


def report():
    return judge(resolve_scope(installations=[1], since=SINCE, until=UNTIL))


@pytest.fixture
def bot(db):
    rows.load(*TWO_TEAMS, rows.change(), rows.reviewer(), rows.change(repository=20))
    return Caller("ingest", team=1)


@pytest.fixture
def send(bot):
    return lambda *events: bot.post("/events", {"events": events})


def test_a_batch_is_stored_in_any_order_and_a_retry_changes_nothing(send):
    assert send(*reversed(everything())).json() == {"accepted": 5, "awaitingSync": 0}
    once = stored()
    assert {event["type"] for event in everything()} <= {record.type for record in once[0][0]}
    assert report().accuracy.n == 1
    assert send(*everything(), *everything()).status_code == 200
    assert stored() == once


def test_an_event_for_an_unread_pull_request_is_kept_and_starts_a_read(send, github):
    for _ in range(2):
        assert send(*everything(7)).json() == {"accepted": 5, "awaitingSync": 1}
    assert list(Job.objects.values_list("kind", "installation")) == [("read", 1)]
    assert Change.objects.get(number=7).read_due_at
    assert (report().accuracy.n, report().votes_awaiting_sync) == (0, 1)

    repository = github.team().repository()
    repository.pull(7).review(repository.member("ann", id=rows.REVIEWER))
    run_due_jobs(skip_waits=True)
    assert (report().accuracy.n, report().votes_awaiting_sync) == (1, 0)


@pytest.mark.parametrize(
    ("event", "where", "cause"),
    [
        (rows.reviewer(), "", "types card, display, vote, spend, verdict"),
        (rows.change(), "", "must have one of the types"),
        (rows.installation(), "", "must have one of the types"),
        (rows.incident(), "", "must have one of the types"),
        ({}, "", "must have one of the types"),
        ("card", "", "must hold keys and values"),
        (rows.card(author_id=5), ".author_id", "unknown key"),
        (button(verified=True), ".verified", "unknown key"),
        (rows.vote(source="reaction"), ".source", "reactions are read from GitHub"),
        (rows.vote(source=" Reaction"), ".source", "reactions are read from GitHub"),
        (rows.card(watched=True), ".watched", "can be set only by the console"),
        (rows.display(watched="yes"), ".watched", "set only by the console"),
        (rows.verdict(worked_out=1), ".worked_out", "set only by the console"),
        (rows.card(status="fine"), ".status", "must be one of ok, unavailable"),
        (rows.card(created_at="2026-11-10T12:00"), ".created_at", "has no time zone"),
        (button(card="a\0"), ".card", "control characters"),
        (button(card="other"), "", "unknown card 'other'"),
        (rows.display(2), "", "unknown card 'a' on pull request number 2"),
        (rows.card(repository=20), "", "installation 1 has no repository 20"),
        (rows.card(repository=30), "", "installation 1 has no repository 30"),
    ],
)
def test_one_bad_event_stores_nothing_of_its_batch(send, event, where, cause):
    before = stored()
    response = send(rows.card(), rows.card(7), event)
    [problem] = response.json()["error"]["problems"]
    assert (response.status_code, problem["where"]) == (422, f"events[2]{where}")
    assert cause in problem["message"]
    assert stored() == before


@pytest.mark.parametrize(
    "rewrite",
    [
        rows.card(status="unavailable"),
        rows.card(created_at=LATER),
        button(verdict="up"),
        button(verdict="up", voted_at="2026-11-10T13:00:00+01:00"),
        button(verdict="down", is_bot=True),
        button(verdict="down", user_login="someone[bot]"),
    ],
)
def test_the_bot_cannot_take_back_a_thumbs_down(send, rewrite):
    complaint = [rows.card(), button(verdict="down")]
    assert send(*complaint, rewrite).status_code == 409
    assert send(*complaint).status_code == 200
    status, message = error(send(rewrite))
    assert (status, "cannot change" in message) == (409, True)
    assert report().accuracy.down == 1


@pytest.fixture
def complaint(bot, github):
    """A 👎 at 14:00 on the bot's comment of noon. Gives the comment's id, and a poll's 👎 count."""
    repository = github.team().repository()
    pull = repository.pull(1, at="2026-11-10T09:00:00Z")
    comment = pull.comment(github.bot("lint"), "<!-- card -->", at=rows.NOON)
    comment.react(repository.member("ann", id=rows.REVIEWER), "-1", at="2026-11-10T14:00:00Z")

    def poll():
        perform(sweep, 1)
        return report().accuracy.down

    return comment.full_database_id, poll


each_notice = pytest.mark.parametrize(
    "shown",
    [
        {"status": "pending", "card": None},
        {"status": "ok", "card": None},
        {"status": "unavailable", "card": "a"},
        {"status": "ok", "card": "broken"},
    ],
)
CARDS = [rows.card(), rows.card(key="broken", status="unavailable")]


def received(at):
    """Pretend that the displays sent just now came in at this time."""
    Display.objects.filter(reported_at__date__gte=today()).update(reported_at=at)


@each_notice
@pytest.mark.parametrize(("hour", "downs"), [(13, 0), (15, 1)])
def test_a_notice_takes_an_unread_thumbs_down_only_if_sent_before_it(
    send, complaint, shown, hour, downs
):
    comment, poll = complaint
    send(*CARDS, rows.display(comment_id=comment))
    received(rows.NOON)
    notice = rows.display(comment_id=comment, shown_at="2026-11-10T13:00:00Z", **shown)
    assert send(notice).status_code == 200
    received(f"2026-11-10T{hour}:00:00Z")
    assert [poll(), poll()] == [downs, downs]


@each_notice
def test_a_reported_notice_cannot_hide_a_card_that_github_shows(send, complaint, shown):
    comment, poll = complaint
    rows.load({"type": "card_source", "installation": 1, "login": "lint[bot]", "marker": "card"})
    assert send(*CARDS, rows.display(comment_id=comment, **shown)).status_code == 200
    received(rows.NOON)
    assert [poll(), poll()] == [1, 1]


def test_a_button_cannot_answer_a_thumbs_down_that_a_display_has_moved(send, complaint):
    comment, poll = complaint
    send(rows.card(), rows.display(comment_id=comment))
    assert poll() == 1
    moved = rows.display(card="b", comment_id=comment, shown_at="2026-11-10T13:00:00Z")
    assert send(rows.card(key="b"), moved, button(card="b", voted_at=LATER)).status_code == 200
    assert (poll(), report().accuracy.up) == (1, 0)


def test_a_team_purged_just_after_its_token_was_checked_is_refused(send, monkeypatch):
    def recognise_then_purge(secret):
        token = recognise_token(secret)
        Installation.objects.filter(pk=1).delete()
        return token

    monkeypatch.setattr("graft.api.access.recognise_token", recognise_then_purge)
    assert error(send(rows.card())) == (409, "installation 1 is not enrolled, or is being purged")


def test_a_display_cannot_merge_a_thumbs_down_with_a_later_vote(send):
    shown = [rows.display(comment_id=5), rows.display(card="b", comment_id=6)]
    send(rows.card(), rows.card(key="b"), *shown)
    rows.load(rows.vote(verdict="down", voted_at=LATER), rows.vote(card="b", voted_at=LATER))
    status, message = error(send(rows.display(comment_id=6, shown_at="2026-11-10T13:00:00Z")))
    assert (status, "would merge a 👎" in message) == (409, True)


@pytest.mark.parametrize("event", [button(reported=False), rows.display(reported_at=rows.NOON)])
def test_the_bot_cannot_vouch_for_its_own_events(send, event):
    assert send(rows.card(), event).status_code == 422


@each_notice
def test_a_display_that_is_dated_back_cannot_erase_a_reaction(send, complaint, shown):
    comment, poll = complaint
    send(*CARDS, rows.display(comment_id=comment))
    assert poll() == 1
    for at in ("2026-11-10T13:00:00Z", "2026-11-10T14:00:00.5Z"):
        assert error(send(*CARDS, rows.display(comment_id=comment, shown_at=at, **shown))) == (
            409,
            "events[2]: it would leave the reaction of 2026-11-10T14:00:00Z with no card",
        )
    assert send(rows.display(comment_id=comment, shown_at=LATER, **shown)).status_code == 200
    assert poll() == 1


def test_a_watched_comment_can_be_taken_over_only_with_its_reactions(send, complaint):
    comment, poll = complaint
    rows.load({"type": "card_source", "installation": 1, "login": "lint[bot]", "marker": "card"})
    assert poll() == 1
    assert send(rows.card(), rows.display(comment_id=comment, shown_at=LATER)).status_code == 409
    assert send(rows.card(), rows.display(comment_id=comment)).status_code == 200
    assert (poll(), Vote.objects.get().card.key) == (1, "a")


def test_a_changed_vote_is_kept_beside_the_earlier_one(send):
    send(rows.card(), button(verdict="down"))
    send(button(verdict="up", voted_at=LATER))
    assert (Vote.objects.count(), report().accuracy.up, report().accuracy.down) == (2, 1, 0)


def test_a_cards_labels_can_follow_it(send):
    send(rows.card())
    send(rows.card(verifier="disagree", watched=False))
    assert Card.objects.get().verifier == "disagree"


@pytest.mark.parametrize("event", [rows.card(model="other"), rows.display(), button()])
def test_a_card_that_was_read_from_github_takes_no_events(send, event):
    rows.load(rows.card(watched=True))
    status, message = error(send(event))
    assert (status, "was read from GitHub" in message) == (409, True)


def test_spend_with_no_cost_is_priced(send):
    ModelPrice.objects.create(model="small", input_usd=1, output_usd=10)
    send(rows.spend(), rows.spend(key="second", cost_usd="0.5"))
    assert [float(call.cost_usd) for call in Spend.objects.order_by("key")] == [0.002, 0.5]


def test_a_team_that_is_not_enrolled_takes_nothing(send):
    Installation.objects.update(enrolled_at=None)
    assert error(send(rows.card())) == (409, "installation 1 is not enrolled, or is being purged")


def test_a_batch_is_limited_in_count_and_size(bot, send):
    cards = [rows.card(number + 1) for number in range(MAX_EVENTS + 1)]
    status, message = error(send(*cards))
    assert (status, "at most 1000 items" in message) == (422, True)
    padded = json.dumps({"events": cards[:1]}).encode() + b" " * 2560 * 1024
    assert error(bot.post("/events", padded)) == (413, "the body is over the limit of 2,560 KiB")
    assert not Card.objects.exists()
    assert send(*cards[:-1]).json() == {"accepted": MAX_EVENTS, "awaitingSync": MAX_EVENTS - 1}
    assert send().json() == {"accepted": 0, "awaitingSync": 0}


@pytest.mark.django_db(transaction=True)
def test_of_batches_that_race_to_give_a_card_its_status_one_wins(bot):
    callers = {status: Caller("ingest", team=1) for status in ("ok", "unavailable")}

    def race(status):
        batches = [{"events": [rows.card(key=f"k{n:02}", status=status)]} for n in range(20)]
        try:
            return [callers[status].post("/events", batch).status_code for batch in batches]
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        answers = list(zip(*pool.map(race, callers), strict=True))
    kept = Card.objects.order_by("key").values_list("status", flat=True)
    assert answers == [(200, 409) if status == "ok" else (409, 200) for status in kept]
