"""Editing a card source loses no vote, and mixes no two bots' votes unasked."""

import io

import pytest

from pilots.lib.errors import UsageError
from pilots.models import Card, CardSource, Change, Display, Installation, Job, Vote
from pilots.records.files import import_records
from pilots.records.teams import CardSourceRecord
from pilots.sync import comment_poll
from pilots.sync.sources import EarlierCards, set_source
from tests.support import rows
from tests.support.jobs import run_due_jobs
from tests.support.live import CARD, ago, card_source, stored_votes

FIRST, SECOND, THIRD = ago(hours=9), ago(hours=5), ago(hours=3)
BOTH = [(FIRST, "ann", "down"), (SECOND, "ann", "up")]


def save(earlier=None, **keys):
    set_source(Installation.objects.get(), CardSourceRecord(**card_source(**keys)), earlier)


def edit(earlier=None, **keys):
    save(earlier, **keys)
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
    CardSource.objects.all().delete()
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
    CardSource.objects.all().delete()
    mended.edit(f"{CARD} again", ago(minutes=2))
    mended.react(ann, "-1", ago(minutes=1))
    sync()

    assert stored_votes() == BOTH


def test_with_no_app_it_leaves_no_pull_request_waiting_for_a_read(mended, settings):
    settings.GITHUB_APP_ID = ""
    save(marker="other")

    assert (Change.objects.get().read_due_at, Job.objects.count()) == (None, 0)


class TestAnotherAccount:
    @pytest.fixture(autouse=True)
    def other(self, github, pull, mended, ann):
        pull.comment(github.bot("other"), CARD, THIRD).react(ann, "-1", ago(hours=2))

    def test_it_needs_a_choice(self):
        with pytest.raises(UsageError, match=r"2 cards and 2 votes from lint\[bot\]"):
            save(login="other[bot]")

        assert CardSource.objects.get().login == "lint[bot]"

    def test_a_slip_that_keeps_the_cards_loses_nothing(self):
        edit(EarlierCards.KEEP, login="lnit[bot]")
        edit(EarlierCards.KEEP)

        assert (stored_votes(), statuses(Card)) == (BOTH, ["ok"] * 2)

    def test_deleting_leaves_only_the_new_bots_votes(self):
        edit(EarlierCards.DELETE, login="other[bot]")

        assert (stored_votes(), statuses(Display)) == ([(THIRD, "ann", "down")], ["ok"])

    def test_a_poll_under_way_does_not_bring_deleted_cards_back(self, sweep, monkeypatch):
        read_conversations = comment_poll.read_conversations

        def overtaken(*arguments):
            save(EarlierCards.DELETE, login="other[bot]")
            return read_conversations(*arguments)

        monkeypatch.setattr(comment_poll, "read_conversations", overtaken)
        sweep()

        assert not Vote.objects.exists()

    @pytest.mark.parametrize("removed_first", [False, True])
    def test_an_imported_one_is_not_used_until_the_choice_is_made(self, sync, removed_first):
        if removed_first:
            CardSource.objects.all().delete()
        rows.load(card_source(login="other[bot]"))
        with pytest.raises(UsageError, match="2 cards and 2 votes"):
            sync()
        assert stored_votes() == BOTH

        edit(EarlierCards.DELETE, login="other[bot]")
        assert stored_votes() == [(THIRD, "ann", "down")]

    def test_a_file_cannot_make_the_choice(self):
        text = rows.as_file([card_source(login="other[bot]")])
        with pytest.raises(UsageError, match=r"line 1: .*2 cards and 2 votes"):
            import_records(io.BytesIO(text.encode()), "file")
        assert CardSource.objects.get().login == "lint[bot]"

    def test_a_marker_from_a_file_has_the_pull_requests_read_again(self):
        assert not Change.objects.exclude(read_due_at=None).exists()
        import_records(io.BytesIO(rows.as_file([card_source(marker="new")]).encode()), "file")
        assert not Change.objects.filter(read_due_at=None).exists()

    def test_the_form_counts_what_is_at_stake_and_asks(self, admin_client):
        url, form = "/admin/pilots/installation/1/bot/", {"login": "other[bot]", "marker": CARD}
        assert "2 cards and 2 votes from lint[bot]" in admin_client.post(url, form).text
        assert stored_votes() == BOTH

        assert admin_client.post(url, form | {"earlier": "delete"}).status_code == 302
        run_due_jobs(skip_waits=True)
        assert stored_votes() == [(THIRD, "ann", "down")]

    def test_a_login_stays_text_in_the_question(self, admin_client):
        save(EarlierCards.KEEP, login="<b>")
        page = admin_client.post("/admin/pilots/installation/1/bot/", {"login": "x"}).text

        assert "2 votes from &lt;b&gt;" in page


def test_a_repository_that_moves_to_a_team_with_another_bot_keeps_its_votes(
    github, api, pull, mended, ann, sync
):
    pull.comment(github.bot("other"), CARD, THIRD).react(ann, "-1", ago(hours=2))
    sync()
    rows.load(rows.installation(id=2, account="beta"), card_source(2, login="other[bot]"))
    api.rename("beta/api", github.team(2, "beta"))
    sync(2)

    assert stored_votes() == [*BOTH, (THIRD, "ann", "down")]
