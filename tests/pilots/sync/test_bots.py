"""Editing or removing a bot loses no vote, and never mixes two bots' votes."""

import io
from collections import Counter

import pytest

from pilots.bots import delete_bot, remove_bot, save_bot
from pilots.models import Bot, Card, Change, Display, Installation, Job, Vote
from pilots.records.bots import BotRecord
from pilots.records.files import import_records
from pilots.sync import comment_poll
from tests.support import rows
from tests.support.jobs import run_due_jobs
from tests.support.live import CARD, ago, card_source, stored_votes

FIRST, SECOND, THIRD = ago(hours=9), ago(hours=5), ago(hours=3)
BOTH = [(FIRST, "ann", "down"), (SECOND, "ann", "up")]


def save(**keys):
    watched = card_source() | {"type": "bot", "name": "lint"} | keys
    save_bot(Installation.objects.get(), BotRecord(**watched))


def votes_by_bot():
    return Counter(Vote.objects.values_list("card__bot__name", flat=True))


def edit(**keys):
    save(**keys)
    assert {job.state for job in run_due_jobs(skip_waits=True)} == {"done"}


def statuses(model):
    return sorted(model.objects.values_list("status", flat=True))


@pytest.fixture
def mended(card, ann, sync, sweep):
    """A card with a complaint that is no longer on GitHub, and its mended successor."""
    card.react(ann, "-1", ago(hours=8))
    sync()
    card.edit(f"{CARD} mended", SECOND)
    card.reactions.clear()
    card.edit(f"{CARD} mended [x]", ago(hours=4), by=ann)
    card.react(ann, "+1", THIRD)
    sweep()
    return card


def test_naming_the_bot_late_finds_its_cards_on_closed_ones_too(api, bot, ann, sync):
    Bot.objects.all().delete()
    old = api.pull(1, at=ago(days=30))
    old.comment(bot, CARD, ago(days=30)).react(ann, "+1", ago(days=29))
    old.close(ago(days=28))
    sync()
    rows.load(card_source())
    sync()

    assert stored_votes() == [(ago(days=30), "ann", "up")]


def test_a_marker_for_a_new_wording_keeps_the_cards_in_the_old(mended):
    mended.edit("New wording", ago(hours=1))
    edit(marker="new wording")

    assert (stored_votes(), statuses(Card), statuses(Display)) == (BOTH, ["ok"] * 3, ["ok"] * 3)


@pytest.mark.parametrize("status", ["pending", "unavailable"])
def test_a_new_notice_sets_cards_aside_until_it_is_undone(mended, sweep, status):
    edit(**{f"{status}_markers": ["card"]})
    sweep()
    assert (statuses(Card), statuses(Display)) == (["unavailable"] * 2, [status] * 2)

    edit()
    assert (stored_votes(), statuses(Card), statuses(Display)) == (BOTH, ["ok"] * 2, ["ok"] * 2)


def test_a_notice_that_was_taken_for_a_card_and_has_no_vote_is_forgotten(card, sync):
    card.edit(f"{CARD} Thinking…", SECOND)
    sync()
    edit(pending_markers=["thinking…"])

    assert (statuses(Card), statuses(Display)) == (["ok"], ["ok", "pending"])


def test_removing_it_keeps_what_is_stored(mended, ann, sync):
    remove_bot(Bot.objects.get())
    Bot.objects.update(removed_at=ago(minutes=3))
    Change.objects.update(polled_at=ago(minutes=4))
    mended.edit(f"{CARD} again", ago(minutes=2))
    mended.react(ann, "-1", ago(minutes=1))
    sync()

    assert (stored_votes(), Card.objects.count()) == (BOTH, 2)


def test_with_no_app_it_leaves_no_pull_request_waiting_for_a_read(mended, settings):
    settings.GITHUB_APP_ID = ""
    save(marker="other")

    assert (Change.objects.get().read_due_at, Job.objects.count()) == (None, 0)


def test_a_marker_from_a_file_has_the_pull_requests_read_again(mended):
    assert not Change.objects.exclude(read_due_at=None).exists()
    import_records(io.BytesIO(rows.as_file([card_source(marker="new")]).encode()), "file")
    assert not Change.objects.filter(read_due_at=None).exists()


def test_a_new_price_has_nothing_read_again(mended):
    save(monthly_usd="24")
    assert not Change.objects.exclude(read_due_at=None).exists()


class TestAnotherAccount:
    @pytest.fixture(autouse=True)
    def other(self, github, pull, mended, ann):
        pull.comment(github.bot("other"), CARD, THIRD).react(ann, "-1", ago(hours=2))

    def test_a_slip_loses_nothing(self):
        edit(login="lnit[bot]")
        edit()

        assert (stored_votes(), statuses(Card)) == (BOTH, ["ok"] * 2)

    def test_a_card_source_with_it_is_a_second_bot(self, sync):
        rows.load(card_source(login="other[bot]"))
        sync()

        assert votes_by_bot() == {"lint": 2, "other": 1}

    def test_deleting_a_bot_leaves_the_others_votes(self):
        edit(name="other", login="other[bot]")
        delete_bot(Bot.objects.get(name="lint"))

        assert (stored_votes(), statuses(Display)) == ([(THIRD, "ann", "down")], ["ok"])

    def test_a_poll_under_way_does_not_bring_deleted_cards_back(self, sweep, monkeypatch):
        read_conversations = comment_poll.read_conversations

        def overtaken(*arguments):
            delete_bot(Bot.objects.get())
            return read_conversations(*arguments)

        monkeypatch.setattr(comment_poll, "read_conversations", overtaken)
        sweep()

        assert not Vote.objects.exists()


def test_a_repository_that_moves_to_a_team_with_another_bot_keeps_its_votes(
    github, api, pull, mended, ann, sync
):
    pull.comment(github.bot("other"), CARD, THIRD).react(ann, "-1", ago(hours=2))
    sync()
    rows.load(
        rows.installation(id=2, account="beta"),
        rows.bot("other", 2, login="other[bot]", marker=CARD),
    )
    api.rename("beta/api", github.team(2, "beta"))
    sync(2)

    Installation.objects.filter(pk=1).delete()

    assert stored_votes() == [*BOTH, (THIRD, "ann", "down")]
    assert votes_by_bot() == {"lint": 2, "other": 1}
