"""A vote is never lost, doubled or put on the wrong card."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.github.comments import Comment
from pilots.models import Card, Change, Display, Vote
from pilots.sync import comment_poll
from pilots.sync.card_showing import Shown
from pilots.sync.votes import CardComment, reaction_votes
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.live import CARD, FAILED, WORKING, ago, stored_votes

FIRST, SECOND = ago(hours=9), ago(hours=5)


def test_a_thumb_belongs_to_the_revision_that_was_showing(github, card, ann, sync):
    card.react(ann, "-1", ago(hours=8))
    card.edit(f"{CARD} mended", SECOND)
    card.react(ann, "+1", ago(hours=4))
    card.react(github.user("bob"), "HEART", ago(hours=4))

    assert sync().votes == 2
    assert stored_votes() == [(FIRST, "ann", "down"), (SECOND, "ann", "up")]


def test_polling_again_changes_nothing(card, ann, sync, sweep):
    card.react(ann, "+1", ago(hours=8))
    sync()
    before = list(Vote.objects.values()), list(Display.objects.values())

    assert sweep().votes == 0
    assert (list(Vote.objects.values()), list(Display.objects.values())) == before


def test_a_thumb_on_a_pending_notice_is_no_vote_even_once_the_card_is_there(pull, bot, ann, sync):
    comment = pull.comment(bot, WORKING, FIRST)
    comment.react(ann, "+1", ago(hours=8))
    comment.edit(CARD, SECOND)
    sync()

    assert stored_votes() == []


def test_a_thumb_on_a_failure_notice_is_on_an_unavailable_card(card, ann, sync):
    card.edit(f"{CARD} {FAILED}", SECOND)
    card.react(ann, "-1", ago(hours=4))
    sync()

    assert Vote.objects.get().card.status == "unavailable"


def test_of_both_thumbs_in_one_second_the_later_counts(card, ann, sync):
    card.react(ann, "+1", ago(hours=8))
    card.react(ann, "-1", ago(hours=8))
    sync()

    assert stored_votes() == [(FIRST, "ann", "down")]


def test_a_withdrawn_thumb_takes_its_vote_from_a_card_that_is_showing(card, ann, sync, sweep):
    card.react(ann, "+1", ago(hours=8))
    later = card.react(ann, "-1", ago(hours=7))
    sync()
    assert len(stored_votes()) == 2

    card.reactions.remove(later)
    sweep()
    assert stored_votes() == [(FIRST, "ann", "up")]


@pytest.mark.parametrize("replacement", [f"{CARD} mended", WORKING, "no marker at all"])
def test_a_complaint_stands_once_its_card_is_replaced(card, ann, sync, sweep, replacement):
    card.react(ann, "-1", ago(hours=8))
    sync()
    card.edit(replacement, SECOND)
    card.reactions.clear()
    sweep()

    assert stored_votes() == [(FIRST, "ann", "down")]


def test_votes_outlive_their_comment(pull, card, ann, sync, sweep):
    card.react(ann, "-1", ago(hours=8))
    sync()
    pull.comments.clear()
    sweep()

    assert stored_votes() == [(FIRST, "ann", "down")]


def test_a_poll_that_fails_part_way_removes_nothing(github, api, card, sync, sweep):
    for n in range(3):
        card.react(api.member(f"user{n}"), "+1", ago(hours=8))
    sync()
    github.page_size = 2
    errors = [{"type": "SERVICE_UNAVAILABLE", "path": ["node", "reactions"]}]
    github.fail(Reply(200, {"data": {"node": None}, "errors": errors}), when="after: $after")

    assert sweep().skipped == 1
    assert len(stored_votes()) == 3


def test_a_reactor_who_deletes_their_account_keeps_a_vote_that_was_seen(
    api, card, ann, sync, sweep
):
    unseen = api.member("bob")
    card.react(ann, "-1", ago(hours=8))
    card.react(unseen, "+1", ago(hours=7))
    unseen.deleted = True
    sync()
    ann.deleted = True
    sweep()

    assert stored_votes() == [(FIRST, "ann", "down")]


def test_a_renamed_voter_is_still_one_voter(card, ann, sync, sweep):
    card.react(ann, "+1", ago(hours=8))
    sync()
    ann.login = "anne"

    assert sweep().votes == 0
    assert stored_votes() == [(FIRST, "anne", "up")]


def test_a_bot_that_seeds_both_thumbs_is_known_for_a_bot(github, pull, sync):
    plain = github.user("lint-machine")
    rows.load({"type": "card_source", "installation": 1, "login": "lint-machine", "marker": CARD})
    comment = pull.comment(plain, CARD, FIRST)
    comment.react(plain, "+1", FIRST)
    comment.react(plain, "-1", FIRST + timedelta(seconds=1))
    comment.react(github.bot("other"), "+1", SECOND)
    sync()

    assert list(Vote.objects.values_list("is_bot", flat=True)) == [True] * 3


def test_an_older_answer_does_not_undo_a_newer_one(github, card, ann, sync, sweep, monkeypatch):
    sync()
    read_conversations = comment_poll.read_conversations

    def overtaken(*arguments):
        answer = read_conversations(*arguments)
        monkeypatch.setattr(comment_poll, "read_conversations", read_conversations)
        card.react(ann, "+1", ago(hours=8))
        sweep()
        return answer

    monkeypatch.setattr(comment_poll, "read_conversations", overtaken)
    sweep()

    assert stored_votes() == [(FIRST, "ann", "up")]


def report(card, key, at, status="ok"):
    shown = {"shown_at": at.isoformat(), "comment_id": card.full_database_id}
    rows.load(
        rows.card(key=key, created_at=at.isoformat()),
        rows.display(card=key, status=status, **shown),
    )


class TestCardsThatTheBotReports:
    def test_they_take_the_place_of_watched_ones_with_all_their_votes(self, card, ann, sync, sweep):
        withdrawn = card.react(ann, "-1", ago(hours=8))
        card.edit(f"{CARD} mended", SECOND)
        card.react(ann, "+1", ago(hours=4))
        sync()
        card.reactions.remove(withdrawn)
        report(card, "a", FIRST)
        report(card, "b", SECOND)
        sweep()

        assert sorted(Card.objects.values_list("key", flat=True)) == ["a", "b"]
        assert sorted(Vote.objects.values_list("card__key", "verdict")) == [
            ("a", "down"),
            ("b", "up"),
        ]
        assert not Display.objects.filter(watched=True).exists()

    def test_a_display_reported_late_moves_the_vote(self, card, ann, sync, sweep):
        sync()
        report(card, "a", FIRST)
        card.react(ann, "+1", ago(hours=4))
        sweep()
        report(card, "b", SECOND)
        sweep()

        assert Vote.objects.get().card.key == "b"

    def test_a_thumb_before_any_display_is_no_vote(self, card, ann, sync, sweep):
        sync()
        card.react(ann, "+1", ago(hours=8))
        report(card, "a", SECOND)
        sweep()

        assert stored_votes() == []

    @pytest.mark.parametrize("status", ["pending", "unavailable"])
    def test_a_notice_that_names_a_good_card_does_not_show_it(self, card, ann, sync, sweep, status):
        sync()
        report(card, "a", FIRST)
        card.edit("One moment", SECOND)
        report(card, "a", SECOND, status)
        card.react(ann, "-1", ago(hours=4))
        sweep()

        assert stored_votes() == []

    def test_a_card_posted_again_keeps_its_votes(self, pull, bot, card, ann, sync, sweep):
        sync()
        report(card, "a", FIRST)
        card.react(ann, "-1", ago(hours=8))
        sweep()
        pull.comments.clear()
        report(pull.comment(bot, CARD, SECOND), "a", SECOND)
        sweep()

        assert Vote.objects.get().card.key == "a"

    def test_button_votes_are_left_alone_and_no_account_is_needed(
        self, api, card, ann, sync, sweep
    ):
        api.pull(2, at=FIRST)
        sync()
        Change.objects.get(number=1).repository.installation.bots.update(
            login="", marker="", pending_markers=[], unavailable_markers=[]
        )
        report(card, "a", FIRST)
        rows.load(rows.vote(source="button", voted_at=SECOND.isoformat()))
        card.react(ann, "+1", ago(hours=8))

        assert sweep().polled == 1
        assert sorted(Vote.objects.values_list("source", flat=True)) == ["button", "reaction"]


@given(
    edits=st.lists(st.tuples(st.integers(1, 50), st.booleans()), unique_by=lambda edit: edit[0]),
    thumbs=st.lists(st.tuples(st.integers(0, 50), st.integers(1, 3)), unique=True),
    polls=st.sets(st.integers(0, 50)),
)
def test_the_votes_do_not_depend_on_when_polls_happen(edits, thumbs, polls):
    def at(minute):
        return FIRST + timedelta(minutes=minute)

    def poll(now, stored):
        shown = [
            Shown(at(minute), "ok" if ok else "pending", f"card{minute}" if ok else None, True)
            for minute, ok in sorted([(0, True), *edits])
            if minute <= now
        ]
        reactions = [
            {"content": "THUMBS_UP", "createdAt": at(minute), "user": {"id": user, "login": "u"}}
            for minute, user in thumbs
            if minute <= now
        ]
        fields = {"id": "n", "fullDatabaseId": 1, "author": None, "body": "", "lastEditedAt": None}
        comment = Comment.parse({**fields, "createdAt": at(0), "reactions": reactions})
        return set(reaction_votes([CardComment(comment, shown, shown)], stored))

    stored = set()
    for now in [*sorted(polls), 50]:
        stored = poll(now, stored)

    assert stored == poll(50, set())
    assert len({(vote.user_id, vote.at) for vote in stored}) == len(stored)
