import pytest

from tests.support import pilot, rows
from tests.support.rows import AUTHOR, REVIEWER, card, change, display, load, reviewer, vote

NOTHING_DROPPED = {"cardNotOk": 0, "author": 0, "botOrAgent": 0, "notReviewer": 0}


@pytest.fixture(autouse=True)
def _one_pull_request(db):
    load(*pilot.TWO_TEAMS, change(), card(), display(), reviewer())


def thumbs(report):
    return report.accuracy.up, report.accuracy.down


def test_a_users_latest_vote_on_a_card_counts(report):
    load(vote(source="button"), vote(verdict="down", voted_at="2026-11-10T12:00:00.001Z"))
    assert thumbs(report()) == (0, 1)
    assert report().dropped_votes.model_dump() == NOTHING_DROPPED


@pytest.mark.parametrize(("button", "reaction"), [("up", "down"), ("down", "up")])
def test_a_button_wins_a_tie(report, button, reaction):
    load(vote(source="button", verdict=button), vote(verdict=reaction))
    assert thumbs(report()) == ((1, 0) if button == "up" else (0, 1))
    assert report().votes_by_source.model_dump() == {"reaction": 0, "button": 1}


def test_a_change_of_mind_after_the_window_leaves_its_report_alone(report):
    load(vote(), vote(verdict="down", voted_at="2026-11-29T00:00:00Z"))
    assert thumbs(report()) == (1, 0)


def test_the_window_holds_its_first_instant_and_its_last(report):
    times = ["2026-10-31T23:59:59.999999Z", "2026-11-01T00:00:00Z", "2026-11-28T23:59:59.999999Z"]
    for key, at in zip("xyz", times, strict=True):
        load(card(key=key), vote(card=key, voted_at=at))
    assert (report().accuracy.n, report().accuracy.days) == (2, 28)


def test_days_are_utc_dates_of_eligible_votes(report):
    load(
        card(key="b"),
        vote(voted_at="2026-11-10T23:30:00-05:00"),
        vote(card="b", voted_at="2026-11-12T00:10:00Z"),
        vote(user_id=AUTHOR, voted_at="2026-11-25T12:00:00Z"),
    )
    assert report().accuracy.days == 2


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"card": "broken", "user_id": AUTHOR, "is_bot": True}, "cardNotOk"),
        ({"user_id": AUTHOR, "user_login": "renamed", "is_bot": True}, "author"),
        ({"is_bot": True}, "botOrAgent"),
        ({"user_id": 7, "user_login": "helper[BOT]"}, "botOrAgent"),
        ({"user_login": "Build-Agent"}, "botOrAgent"),
        ({"user_id": 7, "user_login": "reviewer"}, "notReviewer"),
        ({"user_id": 8}, "notReviewer"),
        ({"user_id": 9}, "notReviewer"),
    ],
)
def test_a_dropped_vote_has_its_first_cause(report, settings, keys, cause):
    settings.GRAFT_AGENT_LOGINS = frozenset({"build-agent"})
    load(card(key="broken", status="unavailable"), reviewer(user_id=8, verified=False))
    load(change(2), reviewer(2, user_id=9), vote(**keys))
    assert report().dropped_votes.model_dump() == NOTHING_DROPPED | {cause: 1}
    assert report().accuracy.n == 0


def test_the_allow_list_lifts_only_the_reviewer_test(report):
    load(vote(user_id=7), vote(user_id=AUTHOR), vote(user_id=8, is_bot=True), vote())
    found = report(allowed=[7, 8, AUTHOR, REVIEWER])
    assert found.accuracy.n == 2
    assert found.dropped_votes.model_dump() == NOTHING_DROPPED | {"author": 1, "botOrAgent": 1}


def unread(number, **keys):
    named = {"repository": 10, "number": number, "seen_at": rows.NOON}
    return {"type": "unread_change", **named, **keys}


def test_a_vote_waits_until_the_author_is_known(report):
    load(unread(2), card(2), vote(2, user_id=AUTHOR, source="button"))
    waiting = report(allowed=[AUTHOR])
    assert (waiting.accuracy.n, waiting.votes_awaiting_sync) == (0, 1)
    assert [gap.code for gap in waiting.missing] == ["votes_awaiting_sync"]
    load(change(2))
    assert report(allowed=[AUTHOR]).dropped_votes.author == 1


def test_other_teams_votes_are_left_out(report):
    load(vote())
    assert report(installations=[2]).accuracy.n == 0


@pytest.mark.parametrize(
    ("records", "added"),
    [
        ([change(2)], (1, 0, 1)),
        ([change(2, author_kind=None), card(2), display(2)], (1, 1, 0)),
        ([change(2), display(2, card=None, status="unavailable")], (1, 1, 1)),
        ([change(2), card(2), display(2, card=None, status="pending")], (1, 0, 1)),
        ([change(2, closed_at="2026-11-10T09:10:00Z")], (0, 0, 0)),
        ([change(2, merged_at="2026-11-10T09:09:00Z")], (0, 0, 0)),
        ([change(2, closed_at="2026-11-10T09:10:01Z")], (1, 0, 1)),
        ([change(2, author_login="Dependabot[bot]")], (0, 0, 0)),
        ([change(2, opened_at="2026-10-31T23:59:59Z")], (0, 0, 0)),
        ([change(2, opened_at="2026-11-29T00:00:00Z")], (0, 0, 0)),
        ([unread(2)], (1, 0, 0)),
    ],
)
def test_coverage_counts_pull_requests_opened_in_the_window(report, records, added):
    load(*records)
    assert tuple(count - 1 for _, count in report().coverage) == added


def test_unread_pull_requests_never_fail_coverage(report):
    pilot.load_pilot()
    load(*(unread(number) for number in range(1000, 1010)))
    assert report().verdict == "INSUFFICIENT_DATA"
    assert [reason.code for reason in report().reasons] == ["collection_incomplete"]
    load(*(change(number) for number in range(1000, 1010)))
    assert [reason.code for reason in report().reasons] == ["coverage_cards"]
