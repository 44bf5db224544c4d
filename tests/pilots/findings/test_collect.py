import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.findings.classify import BotMarker, Participants, number_places, read_reply
from pilots.findings.collect import collect_findings
from pilots.github.auth import token_client
from pilots.github.errors import Missing
from pilots.github.pulls import PullRef
from pilots.github.review_threads import ListedThread
from tests.support.github.published import schema_mistakes
from tests.support.github.review_threads import start_thread
from tests.support.github.server import PERSONAL_TOKEN
from tests.support.github.world import Account

REF = PullRef(10, "acme/api", 1)
BOTS = {
    "lint[bot]": [BotMarker("lint")],
    "cursor[bot]": [BotMarker("cursor")],
    "machine-user": [BotMarker("own")],
    "github-actions[bot]": [BotMarker("one", "<!-- one -->"), BotMarker("two", "<!-- two -->")],
}
PARTICIPANTS = Participants(lambda account: BOTS.get(account.login, []), {"agent"})


def at(minute):
    return f"2026-10-01T10:{minute:02}:00Z"


@pytest.fixture
def pull(github):
    return github.team().repository().pull(1, at=at(0))


@pytest.fixture
def thread(github, pull):
    return start_thread(pull, github.bot("lint"), at=at(1))


def collect(refs=(REF,), **options):
    with token_client(PERSONAL_TOKEN) as client:
        return collect_findings(client, refs, PARTICIPANTS, **options)


def findings(**options):
    return list(collect(**options)[REF].findings.values())


def test_a_thread_becomes_a_finding_with_no_text_or_path(github, pull):
    bot = github.bot("lint")
    thread = start_thread(pull, bot, "secret", at(1), copilot_code_review_severity="HIGH")
    thread.is_outdated = True
    thread.reply(pull.author, "Fixed in abc123", at(5))
    thread.resolve(pull.author)

    found = collect(shared_accounts=True)[REF]

    row = ("lint", thread.first.created_at, "high", True, "fixed", "person", 1)
    assert found.findings == {str(thread.first.full_database_id): row}
    assert schema_mistakes(github.queries) == []


def test_who_owns_a_thread(github, pull):
    for author, body in [
        (github.user("ann"), ""),
        (Account(5, "gone", deleted=True), ""),
        (github.user("machine-user"), ""),
        (github.bot("cursor"), "<!-- BUGBOT_BUG_ID: 1 -->"),
        (github.bot("cursor"), "from another Cursor product"),
        (pull.author, ""),
        (github.user("agent"), ""),
        (github.bot("not-under-trial"), ""),
    ]:
        start_thread(pull, author, body)
    start_thread(pull, github.user("ann"), "a draft", state="PENDING", published_at=None)

    assert [row.bot for row in findings()] == [None, None, "own", "cursor"]
    assert collect()[REF].skipped == 0


def test_markers_tell_apart_bots_on_one_account(github, pull):
    actions = github.bot("github-actions")
    start_thread(pull, actions, "text <!-- ONE -->")
    review = pull.review(actions, "COMMENTED", body="<!-- two -->")
    start_thread(pull, actions, "text", pull_request_review=review)
    start_thread(pull, actions, "could be either's")

    found = collect(shared_accounts=True)[REF]

    assert ([row.bot for row in found.findings.values()], found.skipped) == (["one", "two"], 1)


def test_nothing_that_automation_does_counts(github, thread):
    lint = github.bot("lint")
    for account in (lint, github.bot("other"), github.user("agent"), github.user("machine-user")):
        thread.reply(account, "Done")
        thread.first.react(account, "-1")
    # GitHub may give a bot that reacts as null, or as a user without the suffix.
    thread.first.react(Account(5, "unknown", deleted=True), "-1")
    thread.first.react(Account(lint.database_id, "lint"), "-1")
    thread.first.react(github.user("ann"), "HEART")
    thread.reply(github.user("ann"), "Done", state="PENDING")
    thread.resolve(lint)

    [row] = findings()
    assert (row.response, row.resolved_by) == (None, "bot")


@pytest.mark.parametrize(
    ("steps", "response"),
    [
        (["+1"], "acknowledged"),
        (["Done", "-1"], "disputed"),
        (["-1", "Done"], "fixed"),
        (["False positive", "Thanks", "+1"], "disputed"),
    ],
)
def test_the_later_of_fixed_and_disputed_wins(pull, thread, steps, response):
    for minute, step in enumerate(steps, start=2):
        (thread.first.react if step[0] in "+-" else thread.reply)(pull.author, step, at(minute))
    assert findings()[0].response == response


@pytest.mark.parametrize(
    ("response", "replies"),
    [
        (
            "fixed",
            ["Done", " done.", "**Fixed in** abc", "@lint[bot] fixed in a", "> No\r\n\r\nDone!"],
        ),
        ("disputed", ["False positive: no", "not applicable", "Won't fix", "Won’t fix."]),
        ("acknowledged", ["", "Not done", "Done?", "Donetsk", "Fixed indentation", "> Done\n\nNo"]),
        ("acknowledged", ["Fixed", "Good catch. Fixed in abc", "@done", "False positive?"]),
    ],
)
def test_a_reply_is_read_by_its_opening(response, replies):
    assert {reply: read_reply(reply) for reply in replies} == dict.fromkeys(replies, response)


def listed(path, line, start=None):
    flags = {"is_outdated": False, "is_resolved": False, "resolved_by": None}
    return ListedThread(id="", path=path, original_line=line, original_start_line=start, **flags)


def test_places_allow_for_ranges_and_whole_files():
    threads = [("a", 30, 10), ("a", 7), ("a", 34), ("a", None), ("a", 1), ("b", 7), ("a", None)]
    assert number_places([listed(*thread) for thread in threads]) == [1, 1, 2, 3, 4, 5, 3]


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(1, 30)), max_size=8))
def test_a_place_is_shared_exactly_when_no_gap_is_over_three_lines(spots):
    places = dict(zip(spots, number_places([listed(*spot) for spot in spots]), strict=True))
    ordered = sorted(places)
    near = [a[0] == b[0] and b[1] - a[1] <= 3 for a, b in itertools.pairwise(ordered)]
    assert [places[a] == places[b] for a, b in itertools.pairwise(ordered)] == near
    assert len(set(places.values())) == len(ordered) - sum(near)


def test_every_level_is_paged(github, pull, thread):
    github.page_size = 2
    others = [start_thread(pull, github.bot("lint")) for _ in range(4)]
    for n in range(4):
        thread.reply(pull.author, "Thanks")
        others[-1].first.react(github.user(f"user{n}"), "+1")
    thread.reply(pull.author, "Done")
    others[-1].first.react(pull.author, "-1")

    assert [row.response for row in findings()] == ["fixed", None, None, None, "disputed"]
    assert schema_mistakes(github.queries) == []


@pytest.mark.parametrize("field", ["path", "comments"])
def test_an_unreadable_thread_is_skipped_and_counted(github, pull, thread, field):
    start_thread(pull, github.bot("lint")).broken_field = field

    found = collect([REF, REF._replace(number=2)])

    assert (len(found[REF].findings), found[REF].skipped, found[REF].fingerprint) == (1, 1, "")
    assert isinstance(found[REF._replace(number=2)], Missing)
    assert schema_mistakes(github.queries) == []


def test_a_server_without_copilots_field_is_read(github, thread):
    github.unknown_fields.add("copilotCodeReviewSeverity")
    assert [(row.bot, row.severity) for row in findings()] == [("lint", None)]


@pytest.mark.parametrize(
    "change",
    [
        lambda thread: thread.resolve(thread.pull.author),
        lambda thread: thread.reply(thread.pull.author, "Done", at(9)),
        lambda thread: setattr(thread, "is_outdated", True),
    ],
)
def test_the_second_step_is_skipped_until_something_changes(github, thread, change):
    known = {REF: collect()[REF].fingerprint}
    github.requests.clear()
    assert collect(fingerprints=known) == {}
    assert len(github.requests) == 1

    change(thread)
    assert len(findings(fingerprints=known)) == 1


def test_a_hundred_pull_requests_cost_one_point_and_their_threads_three(github, pull, thread):
    for _ in range(99):
        start_thread(pull.repository.pull(), github.bot("lint"))
    collect([REF._replace(number=number) for number in range(1, 101)])
    assert (len(github.requests), github.points) == (2, 4)
