"""Every verdict is about one bot, over that bot's repositories."""

from datetime import date, timedelta

import pytest

from gate.markdown.report import render
from gate.scope import resolve_scope
from pilots.bots import remove_bot
from pilots.lib.errors import UsageError
from pilots.lib.window import today
from pilots.models import Bot, Card
from tests.support import pilot, rows
from tests.support.pilot import FLAGS, TWO_TEAMS, voted_pull_requests


def of_bot(name, records):
    ours = ("card", "display", "vote", "spend")
    return [record | {"bot": name} if record["type"] in ours else record for record in records]


def source(team, login, marker):
    return {"type": "card_source", "installation": team, "login": login, "marker": marker}


@pytest.fixture
def rivals(db):
    """`good` and `poor` share the main repositories, and their card keys. `side` has the rest."""
    rows.load(
        *TWO_TEAMS,
        rows.repository(11, 1, "acme/docs"),
        rows.repository(21, 2, "globex/docs"),
        *(
            rows.bot(name, team, repositories=[team * 10])
            for name in ("good", "poor")
            for team in (1, 2)
        ),
        *(rows.bot("side", team, repositories=[team * 10 + 1]) for team in (1, 2)),
        *of_bot("good", [*voted_pull_requests(200, 4), rows.spend(2, cost_usd="1")]),
        *of_bot("poor", [*voted_pull_requests(200, 60), rows.spend(2, cost_usd="5")]),
        *of_bot("side", voted_pull_requests(20, 0, repositories=(11, 21))),
    )


@pytest.mark.parametrize(
    ("name", "verdict", "up", "prs", "usd", "left_out", "shared"),
    [
        ("good", "PASS", 196, 200, "1", [11, 21], [10, 20]),
        ("poor", "FAIL", 140, 200, "5", [11, 21], [10, 20]),
        ("side", "INSUFFICIENT_DATA", 20, 20, None, [10, 20], []),
    ],
)
def test_each_bot_gets_its_own_verdict(
    rivals, graft, name, verdict, up, prs, usd, left_out, shared
):
    found = graft("graft_gate_report", *FLAGS, "--bot", name.upper(), "--json").json()

    assert (found["bot"], found["verdict"], found["accuracy"]["up"]) == (name, verdict, up)
    assert found["coverage"] == {"prs": prs, "cards": prs, "provenance": prs}
    assert (found["verifier"]["cards"], found["cost"]["totalUsd"]) == (prs, usd)
    assert [each["id"] for each in found["repositoriesLeftOut"]] == left_out
    assert [each["id"] for each in found["sharedRepositories"]] == shared


def test_the_markdown_names_the_bot_and_what_it_leaves_out(rivals, report):
    text = render(report(bot="good"))

    assert "Bot: **good**" in text
    assert "good is not switched on there: acme/docs, globex/docs." in text
    assert text.count("there cannot be credited to good.") == 2


@pytest.mark.parametrize("flags", [[], ["--bot", "other"]])
def test_no_choice_or_an_unknown_one_exits_2_and_lists_the_bots(rivals, graft, flags):
    result = graft("graft_gate_report", *FLAGS, *flags)

    assert (result.code, result.out) == (2, "")
    assert "good, poor, side" in result.err


def test_a_rivals_card_does_not_cover_a_pull_request(rivals, report):
    Card.objects.filter(bot__name="good", change__number__lte=50).delete()

    assert (report(bot="good").coverage.cards, report(bot="poor").coverage.cards) == (150, 200)


def test_a_removed_bot_can_still_be_judged(rivals, report):
    for bot in Bot.objects.filter(name="poor"):
        remove_bot(bot)

    assert report(bot="poor").accuracy.up == 140


def test_only_cards_in_the_window_make_a_choice_necessary(db, report):
    early = "2026-10-01T12:00:00Z"
    rows.load(*TWO_TEAMS, rows.bot("old"), rows.bot("new"), rows.bot("new", 2))
    rows.load(*of_bot("new", voted_pull_requests(20)), rows.card(2, bot="old", created_at=early))
    assert report().bot == "new"

    rows.load(rows.vote(2, bot="old"))
    with pytest.raises(UsageError, match="new, old"):
        report()


def test_a_team_that_runs_another_bot_is_left_out(db, report):
    rows.load(*TWO_TEAMS, rows.bot("one", 1), rows.bot("two", 2), *voted_pull_requests(20))
    found = report(bot="one")

    assert ([team.id for team in found.installations], found.coverage.prs) == ([1], 10)


def test_a_team_with_no_bot_counts_against_coverage_unless_a_bot_is_chosen(db, report):
    rows.load(*TWO_TEAMS, rows.bot(), *voted_pull_requests(10, repositories=[10]))
    rows.load(rows.change(repository=20))

    assert (report().coverage.prs, report(bot="lint").coverage.prs) == (11, 10)


def test_drafts_that_were_never_ready_are_not_in_coverage(db, report):
    drafts = (rows.change(number, never_ready=True) for number in (101, 102, 103))
    rows.load(*TWO_TEAMS, *voted_pull_requests(10), *drafts)

    assert (report().coverage.cards, report().coverage.prs) == (10, 10)


GRAFT, RABBIT = "<!-- graft:managed-comment v1 -->", "summarize by coderabbit.ai"
ACTIONS = "github-actions[bot]"


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        (("acme-ci[bot]", GRAFT), ("globex-ci[bot]", GRAFT), "graft"),
        (("coderabbitai", "walkthrough"), ("own[bot]", RABBIT), "coderabbit"),
        (("lint-a[bot]", "<!-- lint -->"), ("lint-b[bot]", "<!-- LINT -->"), "lint-a"),
        (("lint[bot]", "old wording"), ("@Lint", "new wording"), "lint"),
        ((ACTIONS, "## PR Reviewer Guide"), ("agent[bot]", "PR Reviewer Guide"), "pr-agent"),
        (("lint[bot]", "card"), None, "lint"),
        (None, ("lint[bot]", "card"), "lint"),
        (None, None, "unnamed"),
    ],
)
def test_card_sources_of_one_tool_need_no_flag(db, report, first, second, name):
    sources = [source(team, *keys) for team, keys in ((1, first), (2, second)) if keys]
    rows.load(*TWO_TEAMS, *sources, *voted_pull_requests(200, 4))
    found = report()

    assert (found.bot, found.verdict, found.accuracy.n) == (name, "PASS", 200)
    assert ("unnamed_bot" in found.warnings) == (len(sources) == 1)


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        (("coderabbitai[bot]", RABBIT), ("acme-ci[bot]", GRAFT), "coderabbit, graft"),
        (
            (ACTIONS, "<!-- lint -->"),
            (ACTIONS, "<!-- scan -->"),
            "github-actions, github-actions-2",
        ),
        (("gemini-code-assist[bot]", "## Code Review"), ("own", "## Code Review"), "gemini, own"),
        (("own", "## Code Review"), ("gemini-code-assist[bot]", "## Code Review"), "gemini, own"),
    ],
)
def test_card_sources_of_two_tools_are_never_pooled(db, report, first, second, names):
    rows.load(*TWO_TEAMS, source(1, *first), source(2, *second), *voted_pull_requests(20))

    with pytest.raises(UsageError, match=f"{names}$"):
        report()


class TestPilot:
    def load(self, **keys):
        named = {"type": "pilot", "name": "autumn", "since": str(pilot.SINCE), **keys}
        rows.load(named | {"installation": 1}, named | {"installation": 2})

    def test_it_supplies_the_bot_and_the_end(self, rivals):
        self.load(bot="poor", until="2026-11-11")
        scope = resolve_scope(pilot="autumn")

        assert (scope.trial.name, scope.window.until) == ("poor", date(2026, 11, 11))
        assert resolve_scope(pilot="autumn", bot="good").trial.name == "good"

    def test_its_window_grows_until_the_end(self, rivals):
        self.load(bot="good", until=str(today() + timedelta(9)))

        assert resolve_scope(pilot="autumn").window.until == today()

    def test_one_that_starts_today_says_when_its_first_report_comes(self, rivals):
        self.load(since=str(today()))

        with pytest.raises(UsageError, match=f"first report comes on {today() + timedelta(1)}"):
            resolve_scope(pilot="autumn")


def test_coverage_stops_when_a_bot_is_removed(db, report):
    rows.load(*TWO_TEAMS, rows.bot(removed_at="2026-11-20T00:00:00Z"))
    later = rows.change(99, opened_at="2026-11-21T00:00:00Z")
    rows.load(*voted_pull_requests(10, repositories=[10]), later)

    assert (report().coverage.cards, report().coverage.prs) == (10, 10)
