"""Wherever a read of GitHub stops or fails, a report is either right or marked incomplete."""

from datetime import timedelta

import pytest
from django.db import transaction

from gate.compare.scope import resolve_compare_scope
from gate.compare.stored import compare_stored
from gate.report import judge
from gate.rule import coverage_decision
from gate.scope import resolve_scope
from gate.tally import tally_coverage
from pilots.bots import save_bot
from pilots.github.errors import BudgetSpent
from pilots.github.limits import Limits
from pilots.lib.database import snapshot
from pilots.lib.window import today
from pilots.models import Bot, Change, Installation, Repository
from pilots.records.bots import BotRecord
from pilots.sync import operations, pulls
from tests.support.github.engine import execute
from tests.support.github.protocol import Reply
from tests.support.github.review_threads import start_thread
from tests.support.live import CARD, ago, gaps

SCOPE = {"installations": [1], "since": today() - timedelta(7)}


def gate_figures():
    """The pull requests, those with a card and the 👎, or None if the verdict is withheld."""
    gate = judge(resolve_scope(**SCOPE))
    figures = gate.coverage.prs, gate.coverage.cards, gate.accuracy.down
    return None if gate.provisional else figures


def coverage_verdict():
    with snapshot():
        decision = coverage_decision(tally_coverage(resolve_scope(**SCOPE)))
    return decision.verdict, decision.reasons[0].code


def compared_figures():
    """The bot's findings on merged pull requests and those acted on, or None if incomplete."""
    found = compare_stored(resolve_compare_scope(**SCOPE))
    [bot] = found.bots
    return None if found.incomplete else (bot.findings, bot.outcomes["actedOn"])


def after_each_request(operation, figures):
    """The set of `figures()` when the operation is stopped after 1, 2, 3, ... requests."""
    seen = set()
    for most in range(1, 50):
        with transaction.atomic():
            try:
                operations.perform(operation, 1, Limits(max_requests=most))
                return seen | {figures()}
            except BudgetSpent:
                seen.add(figures())
                transaction.set_rollback(True)
    raise AssertionError("it never ends")


def voted_down(api, bot, voter, marker=CARD):
    pull = api.pull(at=ago(days=4))
    pull.review(voter, "CHANGES_REQUESTED", ago(days=4))
    pull.comment(bot, marker, ago(days=4)).react(voter, "-1", ago(days=3))
    return pull


def correct_marker():
    stored = Bot.objects.get()
    record = BotRecord(installation=1, name=stored.name, login=stored.login, marker="<!-- right")
    save_bot(stored.installation, record)


def test_a_first_sync(api, bot, ann):
    Installation.objects.update(permissions={})
    voted_down(api, bot, ann)
    voted_down(api, bot, api.member("ben"))

    assert after_each_request(operations.sync, gate_figures) == {None, (2, 2, 2)}


@pytest.mark.parametrize("operation", [operations.sync, operations.read_queued])
def test_the_read_after_a_marker_is_corrected(api, bot, ann, sync, operation):
    voted_down(api, bot, ann, "<!-- right -->")
    sync()
    correct_marker()

    assert after_each_request(operation, gate_figures) == {None, (1, 1, 1)}


def test_a_marker_that_is_corrected_during_a_read(api, bot, ann, sync, monkeypatch):
    voted_down(api, bot, ann, "<!-- right -->")
    poll_comments = pulls.poll_comments

    def corrected_meanwhile(*arguments):
        poll = poll_comments(*arguments)
        correct_marker()
        return poll

    monkeypatch.setattr(pulls, "poll_comments", corrected_meanwhile)
    sync()
    assert gate_figures() is None


def test_a_merge_does_not_count_with_its_threads_as_they_were_before(api, bot, sync):
    pull = api.pull(at=ago(days=4))
    thread = start_thread(pull, bot, "This leaks")
    sync()
    thread.is_outdated = True
    pull.merge(ago(minutes=5))

    assert after_each_request(operations.sync, compared_figures) == {(0, 0), None, (1, 1)}


def withhold(github, when, path, kind):
    """Have GitHub give null and an error at `path`, in its answers to queries that hold `when`."""

    def answer(request):
        github._authenticate(request, False)
        body = execute(request)
        *parents, last = full = [next(iter(body["data"])), *path]
        holder = body["data"]
        for step in parents:
            holder = holder[step]
        holder[last] = None
        return Reply(200, body | {"errors": [{"type": kind, "path": full, "message": "No."}]})

    github.fail(answer, when, times=99)


@pytest.mark.parametrize(("kind", "figures"), [("INTERNAL", None), ("NOT_FOUND", (1, 1, 1))])
def test_one_that_the_list_withholds_is_a_gap_unless_it_is_gone(
    github, api, bot, ann, graft, kind, figures
):
    voted_down(api, bot, ann)
    voted_down(api, bot, ann)
    withhold(github, "UPDATED_AT", ["pullRequests", "nodes", 0], kind)
    graft("graft_pilot_sync")
    assert gate_figures() == figures

    github.faults.clear()
    graft("graft_pilot_sync")
    assert gate_figures() == (2, 2, 2)


def test_an_old_one_that_the_list_withholds_is_no_gap(github, api, bot, ann, sync):
    for _ in range(3):
        voted_down(api, bot, ann)
    sync()
    Repository.objects.update(synced_through=ago(days=2))
    withhold(github, "UPDATED_AT", ["pullRequests", "nodes", 1], "INTERNAL")
    sync()
    assert gate_figures() == (3, 3, 3)


@pytest.mark.parametrize("is_a_later_page", [False, True])
def test_a_part_that_is_not_found_is_no_missing_pull_request(
    github, api, bot, ann, sync, is_a_later_page
):
    voted_down(api, bot, ann).labels += ["one", "two"]
    if is_a_later_page:
        github.page_size = 1
        withhold(github, "node(id: $id)", ["labels"], "NOT_FOUND")
    else:
        withhold(github, "draftEvents", ["pullRequest", "timelineItems"], "NOT_FOUND")
    sync()
    assert gate_figures() is None

    github.faults.clear()
    sync()
    assert gate_figures() == (1, 1, 1)


def test_a_repository_that_is_not_found_says_nothing_of_a_role(github, api, bot, ann, sync):
    voted_down(api, bot, ann)
    github.fail(Reply(404, {"message": "Not Found"}), "/repos/acme/api", times=99)
    sync()
    assert gaps() == ["roles_unknown"]


def test_one_that_changes_during_a_listing_is_not_passed_over(github, api, bot, ann, sync):
    github.page_size = 2
    oldest, *_ = [voted_down(api, bot, ann) for _ in range(5)]
    github.fail(lambda request: oldest.touch() and None, "UPDATED_AT", after=1)
    sync()
    assert gate_figures() == (5, 5, 5)


def test_a_repository_that_leaves_during_a_sync_keeps_its_pull_requests(
    github, api, bot, ann, sync
):
    voted_down(api, bot, ann)
    github.fail(lambda request: github.repositories.clear(), "draftEvents")
    sync()

    assert coverage_verdict() == ("INSUFFICIENT_DATA", "collection_incomplete")


def test_a_repository_that_left_before_a_bot_was_added(github, api, bot, ann, sync):
    Bot.objects.all().delete()
    voted_down(api, bot, ann)
    voted_down(api.team.repository(11, "old"), bot, ann)
    sync()
    del github.repositories[11]
    sync()
    record = BotRecord(installation=1, name="lint", login="lint[bot]", marker=CARD)
    save_bot(Installation.objects.get(), record)
    sync()

    assert coverage_verdict() == ("INSUFFICIENT_DATA", "collection_incomplete")


def hide_repository(github, when):
    """Have queries that hold `when` miss the repository, which the App still lists."""

    def answer(request):
        github._authenticate(request, False)
        hidden, github.repositories = github.repositories, {}
        body = execute(request)
        github.repositories = hidden
        return Reply(200, body)

    github.fail(answer, when, times=99)


@pytest.mark.parametrize("when", ["draftEvents", "lastEditedAt"])
def test_a_listed_repository_that_is_not_found_is_a_gap(github, api, bot, ann, sync, when):
    voted_down(api, bot, ann)
    hide_repository(github, when)
    sync()
    assert gate_figures() is None

    github.faults.clear()
    sync()
    assert gate_figures() == (1, 1, 1)


def test_a_sweep_that_does_not_find_a_listed_repository(github, api, bot, ann, sync, sweep):
    [card] = voted_down(api, bot, ann).comments
    complaint = card.reactions.pop()
    sync()
    Change.objects.update(polled_at=ago(days=4))
    card.reactions.append(complaint)
    hide_repository(github, "lastEditedAt")
    sweep()
    assert gate_figures() is None

    github.faults.clear()
    sweep()
    assert gate_figures() == (1, 1, 1)


@pytest.mark.parametrize("is_the_repository", [True, False])
def test_threads_that_are_not_found_are_a_gap(github, api, bot, sync, is_the_repository):
    pull = api.pull(at=ago(days=4))
    start_thread(pull, bot, "This leaks").is_outdated = True
    pull.comment(bot, CARD, ago(days=4))
    pull.merge(ago(days=3))
    if is_the_repository:
        hide_repository(github, "reviewThreads")
    else:
        withhold(github, "reviewThreads", ["pullRequest", "reviewThreads"], "NOT_FOUND")
    sync()
    assert compared_figures() is None

    github.faults.clear()
    sync()
    assert compared_figures() == (1, 1)
