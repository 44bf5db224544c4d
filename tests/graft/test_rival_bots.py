"""What happens to one bot, or what a rival claims, leaves each bot's verdict as it should be."""

from datetime import timedelta
from functools import partial

import pytest
from pydantic import TypeAdapter

from gate.models import Pilot
from pilots.events.intake import take_events
from pilots.events.schema import Event
from pilots.models import Bot, Change
from pilots.sync.operations import perform, sweep, sync
from tests.support import rows
from tests.support.api import Caller
from tests.support.jobs import run_due_jobs
from tests.support.live import ago
from tests.support.surfaces import fetch_everywhere

pytestmark = pytest.mark.django_db
TEAMS = (1, 2)
EVENTS = TypeAdapter(list[Event])
ACTIONS = "github-actions[bot]"
SHORT, LONG = "## Review", "## Review of security"


@pytest.fixture
def report(graft):
    return partial(fetch_everywhere, graft, pilot="trial")


@pytest.fixture
def pulls(github):
    """50 pull requests of two teams over 15 days, each with the four people who reviewed it."""
    rows.load(*(rows.installation(team, f"team{team}") for team in TEAMS))
    Pilot.objects.create(name="trial", since=ago(days=30).date()).teams.set(TEAMS)
    repositories = [github.team(team, f"team{team}").repository(team * 10) for team in TEAMS]
    found = {}
    for n in range(50):
        pull = repositories[n % 2].pull(at=ago(days=30 - n % 15))
        found[pull] = [pull.repository.member(f"voter{(n + step) % 8}") for step in range(4)]
        for reviewer in found[pull]:
            pull.review(reviewer, at=pull.created_at)
    return found


def post(pulls, account, text, thumb):
    """A comment on each pull request, with this thumb from three of its reviewers."""
    comments = [pull.comment(account, text, pull.created_at) for pull in pulls]
    for comment in comments:
        for voter in pulls[comment.pull][:3]:
            comment.react(voter, thumb, comment.created_at + timedelta(minutes=1))
    return comments


def on_each_team(method, name, *body):
    for team in TEAMS:
        answer = Caller("write").send(method, f"/installations/{team}/bots/{name}", *body)
        assert answer.status_code in (200, 204)


def collect(*operations):
    for team in TEAMS:
        for operation in operations:
            perform(operation, team)


class TestARemovedBot:
    def test_the_thumbs_cast_before_its_removal_are_still_read(self, github, pulls, report):
        cards = post(pulls, github.bot("lint"), SHORT, "+1")
        on_each_team("PUT", "lint", {"login": "lint[bot]", "marker": SHORT})
        collect(sync)
        Change.objects.update(polled_at=ago(days=3))
        for card in cards:
            card.react(pulls[card.pull][3], "-1", ago(days=2))
        on_each_team("DELETE", "lint")

        assert {gap["code"] for gap in report().json["missing"]} == {"sweep_behind"}
        run_due_jobs(skip_waits=True)
        assert report().score == ("FAIL", 150, 50)

    def test_its_first_read_is_finished(self, github, pulls, report):
        post(pulls, github.bot("lint"), SHORT, "+1")
        collect(sync)
        on_each_team("PUT", "lint", {"login": "lint[bot]", "marker": SHORT})
        perform(sync, 1)
        rows.load(rows.card(1, repository=20, bot="lint"))  # so that it is kept
        on_each_team("DELETE", "lint")
        run_due_jobs(skip_waits=True)

        assert report().score == ("PASS", 150, 0)


def test_after_a_change_of_account_the_earlier_cards_still_take_votes(github, pulls, report):
    cards = post(pulls, github.bot("lint"), SHORT, "+1")
    on_each_team("PUT", "lint", {"login": "lint[bot]", "marker": SHORT})
    collect(sync)
    for card in cards:
        card.react(pulls[card.pull][3], "-1", ago(days=2))
    on_each_team("PUT", "lint", {"login": "lint-two[bot]", "marker": SHORT})
    collect(sync)

    assert report().score == ("FAIL", 150, 50)


class TestASharedAccount:
    @pytest.fixture(autouse=True)
    def _comments(self, github, pulls):
        post(pulls, github.bot("github-actions"), SHORT, "+1")
        post(pulls, github.bot("github-actions"), LONG, "-1")
        on_each_team("PUT", "short", {"login": ACTIONS, "marker": SHORT})

    def test_a_bot_that_is_added_late_takes_its_cards_from_the_other(self, report):
        collect(sync)
        on_each_team("PUT", "long", {"login": ACTIONS, "marker": LONG})
        collect(sync, sweep)

        assert report(bot="short").score == ("PASS", 150, 0)
        assert report(bot="long").score == ("FAIL", 0, 150)

    def test_a_removed_bots_cards_do_not_pass_to_the_other(self, report):
        on_each_team("PUT", "long", {"login": ACTIONS, "marker": LONG})
        collect(sync)
        on_each_team("DELETE", "long")
        collect(sweep, sweep)

        assert report(bot="short").score == ("PASS", 150, 0)
        assert report(bot="long").score == ("FAIL", 0, 150)

    def test_a_successor_with_the_same_marker_gets_the_cards_too(self, report):
        collect(sync)
        on_each_team("DELETE", "short")
        on_each_team("PUT", "next", {"login": ACTIONS, "marker": SHORT})
        collect(sync, sweep)

        assert report(bot="short").score == report(bot="next").score == ("FAIL", 150, 150)


@pytest.mark.parametrize("watched", [{}, {"login": "poor[bot]"}], ids=["reports only", "watched"])
def test_thumbs_that_a_bot_claims_from_a_rival_are_its_own_word(github, pulls, report, watched):
    cards = post(pulls, github.bot("good"), SHORT, "+1")
    on_each_team("PUT", "good", {"login": "good[bot]", "marker": SHORT})
    on_each_team("PUT", "poor", watched)
    collect(sync)
    for team in TEAMS:
        events = []
        for card in cards[team - 1 :: 2]:
            pull, at = {"number": card.pull.number, "repository": team * 10}, str(card.created_at)
            events.append(rows.card(**pull, created_at=at))
            events.append(rows.display(**pull, shown_at=at, comment_id=card.full_database_id))
        take_events(Bot.objects.get(installation=team, name="poor"), EVENTS.validate_python(events))
    collect(sweep)

    assert report(bot="poor").says("The bot reported 150 of the 150 eligible votes itself.")
    assert report(bot="good").says("The bot reported 0 of the 150 eligible votes itself.")
