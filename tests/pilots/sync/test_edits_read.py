import pytest

from pilots.models import Card, Display
from tests.support.live import CARD, WORKING, ago, stored_votes


@pytest.fixture
def edited(pull, bot, ann, sync):
    """The bot made two cards of one comment, and then a person ticked a box in it."""
    comment = pull.comment(bot, WORKING, ago(hours=9))
    comment.edit(f"{CARD} first", ago(hours=8))
    comment.edit(f"{CARD} second [ ]", ago(hours=7))
    comment.edit(f"{CARD} second [x]", ago(hours=6), by=ann)
    pull.comment(bot, "No card", ago(hours=9)).edit("Still none", ago(hours=8))
    pull.comment(bot, "Never edited", ago(hours=9))
    sync()
    return comment


@pytest.fixture
def histories(github, sweep):
    """Sweep, and return the comments whose edits were downloaded."""

    def read():
        github.requests.clear()
        sweep()
        asked = [request for request in github.requests if "userContentEdits" in request.query]
        return [github.nodes[node] for request in asked for node in request.variables.values()]

    return read


def test_a_thumb_finds_its_card_without_the_history(edited, ann, histories):
    displays = list(Display.objects.values())
    edited.react(ann, "-1", ago(hours=7, minutes=30))

    assert histories() == histories() == []
    assert stored_votes() == [(ago(hours=8), "ann", "down")]
    assert list(Display.objects.values()) == displays


def test_an_edited_comment_is_read_once_more(edited, histories):
    edited.edit(f"{CARD} third", ago(hours=5))
    edited.edit(f"{CARD} fourth", ago(hours=4))

    assert (histories(), histories(), Card.objects.count()) == ([edited], [], 4)


def test_an_edit_in_the_middle_of_a_sweep_is_not_missed(github, edited, histories):
    def edit(request):
        edited.edit(f"{CARD} third", ago(hours=5))

    github.fail(edit, when="Reactable")

    assert (histories(), Card.objects.count()) == ([edited], 3)


def test_a_history_that_lags_behind_the_text_is_read_again(edited, histories):
    late = [edited.edit(f"{CARD} {hours}", ago(hours=hours)) for hours in (5, 4)]
    del edited.edits[-2:]
    histories()
    edited.edits += late

    assert (histories(), Card.objects.count()) == ([edited], 4)
