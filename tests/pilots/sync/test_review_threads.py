"""Findings as the sync, the sweep and webhooks collect them."""

import json
import math
import random
from datetime import timedelta

import pytest

from gate.compare.from_github import compare_with_token
from gate.compare.scope import resolve_compare_scope
from gate.compare.stored import compare_stored
from gate.report import judge
from gate.scope import resolve_scope
from pilots.bots import remove_bot, save_bot
from pilots.lib.window import Window, today
from pilots.models import Bot, Finding, Installation, Job, Repository, ThreadPoll
from pilots.records.bots import BotRecord
from pilots.sync import operations
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.github.published import schema_mistakes
from tests.support.github.review_threads import start_thread, threads_of
from tests.support.github.server import PERSONAL_TOKEN
from tests.support.live import ago, delivery, news_of

WINDOW = Window(today() - timedelta(60), today())


def stored():
    findings = Finding.objects.order_by("key")
    return [(each.bot and each.bot.name, each.explained.outcome) for each in findings]


def compared():
    return compare_stored(resolve_compare_scope(installations=[1], since=WINDOW.since))


def add_bot(name, login, editing=None):
    record = BotRecord(installation=1, name=name, login=login)
    return save_bot(Installation.objects.get(), record, editing)


def asked_for(github, field):
    return sum(field in request.query for request in github.requests)


@pytest.fixture
def merged(api):
    pull = api.pull(at=ago(days=3))
    pull.merge(ago(days=2))
    return pull


@pytest.fixture
def thread(merged, bot):
    return start_thread(merged, bot, "Secret text", path="secret.py")


def test_a_sync_stores_bots_and_people_but_no_other_app(github, merged, thread, ann, sync, graft):
    start_thread(merged, ann).reply(merged.author, "Done")
    start_thread(merged, merged.author)
    start_thread(merged, github.bot("stranger"))
    thread.reply(github.bot("stranger"), "Fixed in abc")
    sync()

    assert stored() == [("lint", "ignored"), (None, "actedOn")]
    assert Finding.objects.get(bot__name="lint").comment_id == thread.first.full_database_id
    assert "secret" not in graft("graft_export", "--installation", 1).out.lower()
    assert compared().incomplete == []


def test_the_sweep_sees_resolutions_and_thumbs_and_rereads_nothing_else(
    github, merged, thread, sync, sweep
):
    sync()
    github.requests.clear()
    sweep()
    assert (asked_for(github, "reviewThreads"), asked_for(github, "opening:")) == (1, 0)
    assert schema_mistakes(github.queries) == []

    thread.resolve(merged.author)
    sweep()
    assert stored() == [("lint", "acknowledged")]
    thread.first.react(merged.author, "-1")
    sweep()
    assert stored() == [("lint", "rejected")]
    thread.first.reactions.clear()
    sweep()
    assert stored() == [("lint", "acknowledged")]


def test_a_closed_pull_request_whose_outcomes_cannot_change_is_skipped(
    github, api, merged, bot, sync, sweep
):
    abandoned = api.pull(at=ago(days=3))
    start_thread(abandoned, bot)
    abandoned.close(ago(days=2))
    sync()
    github.requests.clear()
    sweep()
    sync()
    assert asked_for(github, "reviewThreads") == 0

    start_thread(merged, bot, at=ago())
    sync()
    assert stored() == [("lint", "abandoned"), ("lint", "ignored")]


@pytest.mark.parametrize("event", ["pull_request_review_thread", "pull_request_review_comment"])
def test_a_webhook_has_the_threads_read(client, merged, thread, sync, event):
    sync()
    thread.resolve(merged.author)
    body, headers = delivery(news_of(merged), event)
    response = client.post("/webhooks/github", body, headers["Content-Type"], headers=headers)
    assert response.status_code == 202
    operations.perform(operations.read_queued, 1)
    assert stored() == [("lint", "acknowledged")]


def test_a_deleted_thread_goes_but_an_unreadable_or_imported_one_stays(
    merged, thread, ann, sync, sweep
):
    broken = start_thread(merged, ann)
    sync()
    rows.load(rows.finding(key="imported"))
    broken.broken_field = "path"
    sweep()
    assert (Finding.objects.count(), compared().skipped) == (3, 1)

    broken.broken_field = None
    threads_of(merged).remove(thread)
    sweep()
    assert (stored(), compared().skipped) == ([(None, "ignored")] * 2, 0)


def test_a_bot_added_later_gets_its_findings_and_keeps_them_when_renamed(github, merged, sync):
    start_thread(merged, github.bot("late"))
    start_thread(merged, github.user("robot"))
    sync()
    assert stored() == [(None, "ignored")]

    late = add_bot("late", "late[bot]")
    add_bot("robot", "robot")
    assert compared().incomplete
    operations.perform(operations.read_queued, 1)
    add_bot("prompt", "late[bot]", editing=late)
    assert stored() == [("prompt", "ignored"), ("robot", "ignored")]
    assert compared().incomplete == []


@pytest.mark.parametrize("change", [{"login": "renamed"}, {"deleted": True}])
def test_an_app_that_is_renamed_or_deleted_keeps_its_findings(merged, thread, bot, sync, change):
    sync()
    vars(bot).update(change)
    thread.reply(merged.author, "Done", ago())
    sync()
    assert stored() == [("lint", "actedOn")]


def test_a_removed_bot_gains_no_finding_but_its_outcomes_are_followed(merged, thread, bot, sync):
    sync()
    remove_bot(Bot.objects.get())
    thread.is_outdated = True
    start_thread(merged, bot, at=ago(minutes=-60))
    sync()
    assert stored() == [("lint", "actedOn")]


def test_unread_threads_rank_no_bot_and_do_not_hold_up_the_gate(github, thread, sync, graft):
    github.fail(Reply(502), when="reviewThreads", times=math.inf)
    sync()
    github.faults.clear()

    [reason] = compared().incomplete
    assert "the review threads of 1 pull request are not read yet" in reason
    assert Job.objects.filter(kind="sync", state="queued").exists()
    assert judge(resolve_scope(installations=[1], since=WINDOW.since)).missing == []
    exported = map(json.loads, graft("graft_export", "--installation", 1).out.splitlines())
    [days] = [record for record in exported if record["type"] == "exported_days"]
    assert (days["until"], days["threads_until"]) == (str(today()), str(ago(days=3).date()))

    sync()
    assert (stored(), compared().incomplete) == ([("lint", "ignored")], [])


def test_a_bot_with_no_account_is_not_ranked_as_silent(thread, sync):
    sync()
    rows.load(rows.bot("reporter"), rows.card(bot="reporter"))
    assert [bot.name for bot in compared().bots] == ["lint"]

    scope = resolve_compare_scope(installations=[1], since=WINDOW.since, bots=["lint", "reporter"])
    assert "reporter has no account" in compare_stored(scope).incomplete[0]


def test_a_team_with_no_bot_is_not_told_that_none_commented(thread, sync):
    Bot.objects.all().delete()
    sync()

    assert compared().incomplete == [
        "review threads are read only once a team has a bot with an account"
    ]


def test_a_database_from_before_findings_is_backfilled(thread, sync):
    sync()
    Finding.objects.all().delete()
    ThreadPoll.objects.all().delete()
    assert compared().incomplete
    sync()
    assert (stored(), compared().incomplete) == ([("lint", "ignored")], [])


def test_a_pull_request_that_github_lost_is_no_gap_but_a_lost_repository_is(api, thread, sync):
    sync()
    ThreadPoll.objects.all().delete()
    api.pulls.clear()
    sync()
    assert (stored(), compared().incomplete) == ([("lint", "ignored")], [])

    ThreadPoll.objects.all().delete()
    Repository.objects.update(removed_at=ago())
    assert "the App lost acme/api" in compared().incomplete[0]


def test_both_forms_give_the_same_json(db, github, settings, sync):
    settings.GRAFT_BASELINE_GITHUB_TOKEN = PERSONAL_TOKEN
    source = {"type": "card_source", "installation": 1, "login": "coderabbitai[bot]"}
    notices = {"unavailable_markers": ["rate limited by coderabbit.ai"]}
    rows.load(
        rows.installation(),
        source | notices | {"marker": "summarize by coderabbit.ai"},
        rows.bot("lint", login="lint[bot]"),
        rows.bot("greptile", login="greptile-apps[bot]", marker="<!-- greptile_summary -->"),
    )
    rng, team = random.Random(1), github.team()
    repositories = [team.repository(), team.repository(11, "web")]
    rabbit, ann = github.bot("coderabbitai"), github.user("ann")
    for n in range(90):
        at = ago(days=65) + timedelta(hours=16 * n)
        author = github.bot("dependabot") if n % 11 == 0 else None
        pull = rng.choice(repositories).pull(at=at, author=author)
        notice = rng.choice(["", "", "<!-- rate limited by coderabbit.ai -->"])
        pull.comment(rabbit, f"summarize by coderabbit.ai {notice}", at + timedelta(minutes=n))
        pull.comment(github.bot("greptile-apps"), "<!-- greptile_summary -->", at)
        for owner in rng.choices([rabbit, github.bot("lint"), ann], k=rng.randrange(5)):
            body = rng.choice(["_🔴 Critical_", "_🟡 Minor_", "text"])
            thread = start_thread(pull, owner, body, line=rng.randrange(1, 20))
            thread.is_outdated = rng.random() < 0.4
            thread.broken_field = "path" if n == 50 else None
            if rng.random() < 0.4:
                thread.reply(pull.author, rng.choice(["Done", "False positive", "Thanks"]))
            if rng.random() < 0.3:
                thread.resolve(rng.choice([owner, pull.author]))
        rng.choice([pull.merge] * 6 + [pull.close, pull.touch])(at + timedelta(days=1))
    sync()

    comparison = compared()
    assert comparison.as_json() == compare_with_token(["acme/api", "acme/web"], WINDOW).as_json()
    assert comparison.pairs[0].prs >= 30
    assert comparison.bots[0].unavailable
    assert (comparison.bots[1].name, comparison.bots[1].findings) == ("greptile", 0)
