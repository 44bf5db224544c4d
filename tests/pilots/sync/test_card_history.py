"""Which comments are cards, and what each showed when."""

from datetime import timedelta

import pytest

from pilots.card_presets import PRESETS
from pilots.models import Bot, Card, Change, Display, Reviewer
from pilots.records.bots import BotRecord
from pilots.sync.markers import status_of
from tests.support import rows
from tests.support.github.published import schema_mistakes
from tests.support.live import CARD, FAILED, WORKING, ago, stored_votes

FIRST, SECOND, THIRD = ago(hours=9), ago(hours=5), ago(hours=3)


def watching(preset):
    keys = {
        key: getattr(preset, key) for key in ("marker", "pending_markers", "unavailable_markers")
    }
    bot = Bot()
    BotRecord(installation=1, name="any", login=preset.login or "own", **keys).apply_to(bot)
    return bot


def displays():
    return list(Display.objects.order_by("shown_at").values_list("shown_at", "status"))


def test_each_revision_between_two_polls_is_a_display(pull, bot, sync):
    comment = pull.comment(bot, WORKING, FIRST)
    comment.edit(f"Summary\r\n{CARD.upper()}", SECOND)
    comment.edit(FAILED, THIRD)
    sync()

    assert displays() == [(FIRST, "pending"), (SECOND, "ok"), (THIRD, "unavailable")]
    assert sorted(Card.objects.values_list("status", "watched")) == [
        ("ok", True),
        ("unavailable", True),
    ]


def test_a_review_body_is_a_card_once_it_is_submitted(pull, bot, ann, sync):
    pull.review(bot, "COMMENTED", FIRST, CARD).react(ann, "+1", SECOND)
    pull.review(bot, "PENDING", THIRD, CARD)
    sync()

    assert displays() == [(FIRST, "ok")]
    assert stored_votes() == [(FIRST, "ann", "up")]


def test_only_the_bots_marked_comments_are_cards(github, pull, bot, ann, sync):
    pull.comment(ann, f"> {CARD}", FIRST)
    pull.comment(github.user("lint"), CARD, FIRST)
    pull.comment(github.bot("other"), CARD, FIRST)
    pull.comment(bot, "Thanks!", FIRST).edit("Thank you!", SECOND)
    sync()

    assert displays() == []


@pytest.mark.parametrize(
    ("named", "login"),
    [("lint", "lint"), ("@Lint[BOT]", "lint"), ("Copilot", "copilot-pull-request-reviewer")],
)
def test_the_bot_may_be_named_as_people_see_it(github, pull, sync, named, login):
    rows.load(rows.bot(login=named, marker=CARD))
    pull.comment(github.bot(login), CARD, FIRST)
    sync()

    assert displays() == [(FIRST, "ok")]


def test_the_bot_is_followed_through_a_rename(github, pull, bot, card, sync, sweep):
    sync()
    bot.login = "linter"
    pull.comment(github.bot("lint", 901), CARD, SECOND)
    pull.comment(bot, CARD, THIRD)
    sweep()
    sweep()

    assert displays() == [(FIRST, "ok"), (THIRD, "ok")]
    assert Bot.objects.get().login == "linter[bot]"


def test_cards_outlive_the_bots_account(card, bot, ann, sync, sweep):
    sync()
    bot.deleted = True
    card.react(ann, "+1", SECOND)
    sweep()

    assert stored_votes() == [(FIRST, "ann", "up")]


def test_a_persons_edit_is_no_new_card(card, ann, sync):
    card.edit(f"{CARD} [x]", SECOND, by=ann)
    card.react(ann, "+1", ago(hours=4))
    card.edit("I have rewritten this", THIRD, by=ann)
    sync()

    assert displays() == [(FIRST, "ok"), (THIRD, "pending")]
    assert stored_votes() == [(FIRST, "ann", "up")]


def test_an_edit_in_the_second_of_a_poll_replaces_its_display(pull, bot, sync, sweep):
    comment = pull.comment(bot, WORKING, FIRST)
    sync()
    comment.edit(CARD, FIRST)
    sweep()

    assert displays() == [(FIRST, "ok")]


def test_stamps_that_slip_by_a_second_double_no_card(card, sync, sweep):
    sync()
    card.edit(f"{CARD} mended", SECOND)
    card.edits[0].edited_at += timedelta(seconds=1)
    card.last_edited_at += timedelta(seconds=1)
    sweep()

    assert displays() == [(FIRST, "ok"), (SECOND, "ok")]


def test_erasing_a_revision_that_was_seen_erases_no_complaint(card, ann, sync, sweep):
    card.react(ann, "-1", ago(hours=8))
    sync()
    card.edit(f"{CARD} mended", SECOND)
    card.edits[0].erase()
    sweep()

    assert stored_votes() == [(FIRST, "ann", "down")]


def test_a_thumb_on_a_revision_erased_unseen_goes_to_no_other_card(card, ann, sync):
    card.edit(f"{CARD} second", SECOND).erase()
    card.react(ann, "-1", ago(hours=4))
    card.edit(f"{CARD} third", THIRD)
    sync()

    assert stored_votes() == []


def test_revisions_that_github_has_forgotten_are_kept(card, ann, sync, sweep):
    card.edit(f"{CARD} second", SECOND)
    card.react(ann, "-1", ago(hours=4))
    sync()
    for n in range(100):
        card.edit(WORKING, THIRD + timedelta(seconds=n))
    sweep()

    assert stored_votes() == [(SECOND, "ann", "down")]


def test_every_list_is_read_to_its_end(github, api, pull, bot, sync):
    github.page_size = 2
    for n in range(5):
        user = api.member(f"user{n}")
        pull.comment(user, "Looks good", FIRST)
        pull.request_review(user, FIRST)
        pull.review(api.member(f"approver{n}"), at=FIRST)
        pull.push("More", at=FIRST)
        pull.labels.append(f"label{n}")
    pull.push("Last\n\nGraft-Agent: claude", at=FIRST)
    comment = pull.comment(bot, WORKING, FIRST)
    for n in range(5):
        comment.edit(f"{CARD} {n}", SECOND + timedelta(minutes=n))
        comment.react(github.user(f"user{n}"), "+1", SECOND + timedelta(minutes=n, seconds=30))

    counts = sync()

    assert (counts.votes, counts.verified, Card.objects.count()) == (5, 5, 5)
    assert Reviewer.objects.filter(role_unknown=True).count() == 5, "they have not voted"
    assert len({created_at for created_at, *_ in stored_votes()}) == 5
    assert Change.objects.get().author_kind == "agent"


def test_every_query_is_valid_by_githubs_published_schema(github, api, pull, bot, sync, sweep):
    test_every_list_is_read_to_its_end(github, api, pull, bot, sync)
    review = pull.review(bot, "COMMENTED", THIRD, CARD)
    for n in range(3):
        review.edit(f"{CARD} {n}", THIRD + timedelta(minutes=n))
        review.react(github.user(f"stranger{n}"), "+1", ago(hours=1))
    api.pull(2, at=FIRST, too_heavy=True)
    pull.merge(ago(minutes=5))
    sweep()
    sync()

    assert schema_mistakes(github.queries) == []


def test_an_edit_with_no_editor_is_read_by_its_marker(github, pull, bot, sync):
    gone = github.user("gone")
    gone.deleted = True
    pull.comment(bot, WORKING, FIRST).edit(CARD, SECOND, by=gone)
    sync()

    assert displays() == [(FIRST, "pending"), (SECOND, "ok")]


def test_a_persons_edit_stays_no_card_once_an_account_is_deleted(api, card, bot, ann, sync, sweep):
    bob = api.member("bob")
    card.edit(f"{CARD} [x]", SECOND, by=bob)
    card.edit(f"{CARD} [ ]", THIRD, by=ann)
    card.react(ann, "+1", ago(hours=4))
    sync()
    bob.deleted = True
    sweep()
    assert (displays(), stored_votes()) == ([(FIRST, "ok")], [(FIRST, "ann", "up")])

    bob.deleted, bot.deleted = False, True
    sweep()
    assert displays() == [(FIRST, "ok")]


@pytest.mark.parametrize("preset", PRESETS.values(), ids=PRESETS)
def test_each_preset_is_a_valid_source_whose_markers_do_not_shadow_each_other(preset):
    source = watching(preset)

    assert status_of(source, preset.marker) == "ok"
    for status in ("pending", "unavailable"):
        for marker in getattr(preset, f"{status}_markers"):
            assert status_of(source, f"{preset.marker}\n{marker}") == status


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("## Pull Request Overview\n\nThis adds a cache.", "ok"),
        ("### Approval recommended\n<details><summary>Pull request overview</summary>", "ok"),
        ("<!-- ccr-overview-v2 -->\n\n### Changes recommended", "ok"),
        ("Copilot wasn't able to review any files in this pull request.", "unavailable"),
    ],
)
def test_copilots_preset_knows_each_of_its_layouts(body, status):
    assert status_of(watching(PRESETS["copilot"]), body) == status
