"""Times are hours after the pull request was opened, on Friday at midnight."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metrics.review_time.clock import time_review
from metrics.review_time.schedule import parse_schedule
from pilots.github.history import History
from pilots.github.timeline import EventKind, TimelineEvent
from pilots.github.values import Account

FRIDAY = datetime(2026, 11, 6, tzinfo=UTC)
AUTHOR, ANN = Account(id=1, login="author"), Account(id=2, login="ann")
BOT, AGENT = Account(id=3, login="lint[bot]", is_bot=True), Account(id=4, login="Robo")
OFFICE = parse_schedule("Mon-Fri 9-18 UTC")
REQUESTED, APPROVED, REVIEWED, DRAFTED, READIED, CLOSED, REOPENED = EventKind


def at(hours):
    return None if hours is None else FRIDAY + timedelta(hours=hours)


def on(hours, kind, who=ANN, commit="a"):
    return TimelineEvent(
        kind, at(hours), who if kind in (REQUESTED, APPROVED, REVIEWED) else None, commit
    )


def clock(*events, merged=None, closed=None, draft=False, author=AUTHOR, schedule=None):
    pull = History(
        number=1,
        author=author,
        created_at=FRIDAY,
        merged_at=at(merged),
        closed_at=at(closed if merged is None else merged),
        is_draft=draft,
        events=events,
    )
    return time_review(pull, "human", {"robo"}, schedule)


@pytest.mark.parametrize(
    ("events", "basis", "hours"),
    [
        pytest.param([], "opened", 10, id="no request"),
        pytest.param([on(4, REQUESTED)], "review_requested", 6, id="a request"),
        pytest.param([on(4, REQUESTED, None)], "review_requested", 6, id="of a team"),
        pytest.param([on(4, REQUESTED), on(8, REQUESTED)], "review_requested", 6, id="twice"),
        pytest.param([on(4, REQUESTED, AUTHOR)], "opened", 10, id="of the author"),
        pytest.param([on(4, REQUESTED, BOT)], "opened", 10, id="of a bot"),
        pytest.param([on(4, REQUESTED, AGENT)], "opened", 10, id="of an agent"),
        pytest.param([on(3, READIED)], "ready_for_review", 7, id="opened as a draft"),
        pytest.param([on(1, REQUESTED), on(3, READIED)], "review_requested", 7, id="in a draft"),
        pytest.param([on(1, DRAFTED), on(3, READIED)], "opened", 8, id="a draft later"),
        pytest.param([on(1, CLOSED), on(5, REOPENED)], "opened", 6, id="closed a while"),
        pytest.param(
            [on(1, CLOSED), on(2, REQUESTED), on(5, REOPENED)], "review_requested", 5, id="closed"
        ),
        pytest.param(
            [on(1, DRAFTED), on(2, CLOSED), on(3, READIED), on(5, REOPENED)],
            "opened",
            6,
            id="pauses that overlap",
        ),
        pytest.param([on(2, DRAFTED)], "opened", 2, id="approved in a pause"),
        pytest.param([on(2, DRAFTED), on(3, REQUESTED)], "opened", 2, id="a pause with no end"),
    ],
)
def test_the_time_to_an_approval_at_ten(events, basis, hours):
    timing = clock(*events, on(10, APPROVED))
    assert (timing.start_basis, timing.minutes_to_first_approval) == (basis, hours * 60)


def test_an_approval_before_the_start_is_no_time_and_is_marked():
    timing = clock(on(1, APPROVED), on(2, REQUESTED), merged=5)
    assert (timing.minutes_to_first_approval, timing.minutes_to_merge) == (0, 180)
    assert timing.approved_before_start


def test_a_draft_with_no_draft_event_has_always_been_one():
    timing = clock(on(9, APPROVED), draft=True)
    assert (timing.state, timing.minutes_to_first_approval) == ("draft", 0)


def test_approvals_by_the_author_bots_and_agents_are_ignored_and_counted():
    timing = clock(*(on(1, APPROVED, who) for who in (AUTHOR, BOT, AGENT)), merged=2)
    assert (timing.minutes_to_first_approval, timing.review_rounds) == (None, 0)
    assert (timing.self_approvals, timing.bot_approvals) == (1, 2)


def test_a_deleted_reviewer_is_not_the_deleted_author():
    assert clock(on(1, APPROVED, None), author=None).minutes_to_first_approval == 60


def test_nothing_after_the_merge_counts():
    timing = clock(on(3, REQUESTED), on(4, APPROVED), on(4, APPROVED, BOT), merged=2)
    assert timing == clock(merged=2)


def test_the_close_that_comes_with_a_merge_is_no_pause():
    assert clock(on(2 - 1 / 3600, CLOSED), merged=2).minutes_to_merge == 120


def test_a_close_with_no_event_is_a_pause_all_the_same():
    assert clock(on(9, APPROVED), closed=2).minutes_to_first_approval == 120


def test_rounds_are_the_commits_reviewed_up_to_the_first_approval():
    reviews = [
        on(1, REVIEWED),
        on(2, REVIEWED),
        on(3, REVIEWED, BOT, "b"),
        on(4, REVIEWED, ANN, "c"),
    ]
    assert clock(*reviews).review_rounds == 2
    assert clock(*reviews, on(5, APPROVED, ANN, "d"), on(5, REVIEWED, ANN, "e")).review_rounds == 3


def test_friday_at_five_to_monday_at_ten_is_65_hours_elapsed_and_2_worked():
    timing = clock(on(17, REQUESTED), on(72 + 10, APPROVED), schedule=OFFICE)
    assert timing.minutes_to_first_approval == 65 * 60
    assert timing.working_minutes_to_first_approval == 2 * 60


def test_a_pause_is_taken_out_of_working_time_too():
    timing = clock(on(10, DRAFTED), on(20, READIED), merged=72 + 12, schedule=OFFICE)
    assert timing.working_minutes_to_merge == 4 * 60


hours = st.integers(0, 120)
events = st.builds(
    on,
    hours,
    st.sampled_from(EventKind),
    st.sampled_from([AUTHOR, ANN, BOT, None]),
    st.text("ab", max_size=1),
)
histories = st.fixed_dictionaries(
    {"merged": st.none() | hours, "closed": st.none() | hours, "draft": st.booleans()}
)


@settings(max_examples=300)
@given(st.lists(events, max_size=12), histories)
def test_no_duration_is_negative_or_longer_than_the_wall_clock(events, ends):
    timing = clock(*events, **ends, schedule=OFFICE)
    if ends["merged"] is not None:
        assert (
            0 <= timing.working_minutes_to_merge <= timing.minutes_to_merge <= ends["merged"] * 60
        )
        assert (timing.minutes_to_first_approval or 0) <= timing.minutes_to_merge
    if (elapsed := timing.minutes_to_first_approval) is not None:
        approved = min(e.at for e in events if e.kind is APPROVED and e.reviewer in (ANN, None))
        assert 0 <= timing.working_minutes_to_first_approval <= elapsed
        assert timedelta(minutes=elapsed) <= approved - FRIDAY
        assert timing.review_rounds >= 1


@given(st.lists(events, max_size=12), histories)
def test_working_around_the_clock_gives_the_elapsed_time(events, ends):
    timing = clock(*events, **ends, schedule=parse_schedule("Mon-Sun 0-24 America/New_York"))
    assert timing.working_minutes_to_first_approval == timing.minutes_to_first_approval
    assert timing.working_minutes_to_merge == timing.minutes_to_merge


@given(st.lists(events, max_size=12), histories)
def test_what_bots_do_moves_no_time(events, ends):
    without = clock(*(event for event in events if event.reviewer != BOT), **ends)
    assert clock(*events, **ends)._replace(bot_approvals=0) == without
