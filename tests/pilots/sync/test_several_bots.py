"""One read of a pull request serves all of a team's bots."""

from gate.markdown.report import render
from gate.report import build_report
from gate.scope import resolve_scope
from pilots.app_accounts import app_accounts
from pilots.models import Bot, Change, Display, Installation, OtherThumbs, Vote
from tests.support import rows
from tests.support.github.timelines import make_ready, to_draft
from tests.support.live import CARD, WORKING, ago

FIRST, SECOND = ago(hours=9), ago(hours=5)
ACTIONS = "github-actions[bot]"


def votes():
    return sorted(Vote.objects.values_list("card__bot__name", "verdict"))


def test_each_bot_gets_its_own_thumbs_for_no_more_requests(github, pull, card, ann, sync, sweep):
    card.react(ann, "+1", SECOND)
    pull.comment(github.bot("scan"), CARD, FIRST).react(ann, "-1", SECOND)

    def requests_of_a_sweep():
        sync()
        sweep()
        github.requests.clear()
        sweep()
        return len(github.requests)

    alone = requests_of_a_sweep()
    rows.load(rows.bot("scan", login="scan[bot]", marker=CARD))

    assert requests_of_a_sweep() == alone
    assert votes() == [("lint", "up"), ("scan", "down")]


def test_markers_tell_apart_the_bots_of_one_account(github, pull, ann, sync, sweep):
    rows.load(
        rows.bot("short", login=ACTIONS, marker="## Review", pending_markers=[WORKING]),
        rows.bot("long", login=ACTIONS, marker="## Review of security"),
    )
    actions = github.bot("github-actions")
    pull.comment(actions, "## Review", FIRST).react(ann, "+1", SECOND)
    pull.comment(actions, "Deployed", FIRST).react(ann, "+1", SECOND)
    late = pull.comment(actions, WORKING, FIRST)
    sync()
    late.edit("## Review of security", SECOND)
    late.react(ann, "-1", ago(hours=4))
    sweep()
    sweep()

    assert votes() == [("long", "down"), ("short", "up")]
    assert sorted(Display.objects.values_list("bot__name", "status")) == [
        ("long", "ok"),
        ("short", "ok"),
    ]
    assert not OtherThumbs.objects.exists()


def test_thumbs_on_other_comments_are_counted_and_are_no_votes(
    api, pull, bot, card, ann, sync, sweep
):
    review = pull.review(bot, "COMMENTED", FIRST, "Two comments")
    for user, thumb in ((ann, "+1"), (api.member("bob"), "-1"), (bot, "+1"), (ann, "HEART")):
        review.react(user, thumb, SECOND)
    sync()
    sweep()
    scope = resolve_scope(installations=[1], since=ago(days=2).date(), until=ago(days=-1).date())

    assert votes() == []
    assert "2 thumbs on the bot's other comments (1 up, 1 down)" in render(build_report(scope))

    review.reactions.clear()
    sweep()
    assert not OtherThumbs.objects.exists()


def test_app_accounts_are_noticed_before_any_bot_is_named(github, api, pull, ann, sync):
    Bot.objects.all().delete()
    rabbit = github.bot("coderabbitai")
    for each in (pull, api.team.repository(11, "web").pull(1, at=FIRST)):
        each.comment(rabbit, "<!-- summarize by coderabbit.ai -->", FIRST)
        each.comment(ann, "Thanks", FIRST)
    pull.review(rabbit, "COMMENTED", FIRST, "Actionable comments posted: 1")
    pull.comment(github.bot("deploy"), "An overview of the preview", FIRST)
    sync()
    pull.comment(ann, "Again", ago(minutes=1))
    sync()

    assert app_accounts(Installation.objects.get()) == [
        ("coderabbitai[bot]", 3, 2, [10, 11], {"coderabbit": 2}, "coderabbit", []),
        ("deploy[bot]", 1, 1, [10], {}, None, []),
    ]


def test_a_draft_is_never_ready_until_it_has_been(api, sync):
    _, thrown_away, readied, redrafted = (api.pull(n, at=FIRST) for n in (1, 2, 3, 4))
    thrown_away.is_draft = readied.is_draft = True
    thrown_away.close(SECOND)
    make_ready(readied, SECOND)
    to_draft(readied, ago(hours=4))
    to_draft(redrafted, SECOND)
    sync()

    assert list(Change.objects.filter(never_ready=True).values_list("number", flat=True)) == [2]
