"""When one of an account's bots leaves it, the other's figures are those of a fresh sync."""

import pytest

from pilots.bots import delete_bot, save_bot
from pilots.models import Bot, Finding, Installation, ThreadPoll, Vote
from pilots.records.bots import BotRecord
from tests.support.github.review_threads import start_thread
from tests.support.live import CARD, WORKING, ago, gaps

LONGER = f"{CARD} Security"


def save(**keys):
    return save_bot(Installation.objects.get(), BotRecord(installation=1, name="rival", **keys))


def votes_of_lint():
    return list(Vote.objects.filter(card__bot__name="lint").values_list("verdict", flat=True))


@pytest.fixture
def complaint(api, bot, ann):
    """A 👎 on an edited comment that holds both markers."""
    comment = api.pull(at=ago(days=4)).comment(bot, WORKING, ago(days=4))
    comment.edit(LONGER, ago(days=3))
    comment.react(ann, "-1", ago(days=2))


@pytest.mark.parametrize("leave", [delete_bot, lambda rival: save()], ids=["deleted", "no account"])
def test_the_other_is_read_again(complaint, sync, sweep, leave):
    rival = save(login="lint", marker=LONGER)
    sync()
    assert (votes_of_lint(), gaps()) == ([], [])

    leave(rival)
    assert gaps() == ["pull_requests_unread"]

    sync()
    sweep()
    assert (votes_of_lint(), gaps()) == (["down"], [])


def test_a_bot_on_another_account_leaves_with_nothing_read_again(complaint, sync):
    rival = save(login="rival[bot]", marker=LONGER)
    sync()
    delete_bot(rival)

    assert (votes_of_lint(), gaps()) == (["down"], [])


@pytest.mark.parametrize("marker", [None, "<!-- old -->"])
def test_a_removed_bot_has_no_claim_to_later_threads(pull, bot, sync, marker):
    save(login="lint[bot]", marker=marker, removed_at=ago(hours=5))
    start_thread(pull, bot, "This leaks", ago(hours=4))
    start_thread(pull, bot, "This too <!-- old -->", ago(hours=4))
    sync()

    lint = Bot.objects.get(name="lint")
    assert [finding.bot for finding in Finding.objects.all()] == [lint] * (1 if marker else 2)
    assert ThreadPoll.objects.get().skipped == 0
