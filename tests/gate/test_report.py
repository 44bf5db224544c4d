from datetime import UTC, date, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gate.markdown.report import render
from gate.models import TeamBy
from pilots.models import Installation, Repository
from tests.support import pilot
from tests.support.pilot import load_pilot, voted_pull_requests
from tests.support.rows import card, change, display, installation, load, repository, reviewer, vote


def test_each_team_has_its_own_figures(report):
    load(
        *pilot.TWO_TEAMS,
        *voted_pull_requests(12, 3, voters=4, days=5, repositories=[10], together=2),
    )
    acme, globex = (team.model_dump() for team in report().installations)
    expected = {"id": 1, "up": 9, "down": 3, "n": 12, "prs": 6, "voters": 4, "days": 5}
    assert acme.items() >= (expected | {"accuracy": 0.75}).items()
    assert globex.items() >= {"id": 2, "n": 0, "accuracy": None, "lower": None, "days": 0}.items()


def test_repositories_that_count_as_teams_have_their_own_figures(report):
    load(installation(), installation(2, "globex"))
    load(*(repository(10 + n, 1, f"acme/r{n}") for n in range(23)))
    load(*voted_pull_requests(12, 3, voters=4, days=5, repositories=[32], together=2))
    assert report().repositories == []

    split = report(team_by=TeamBy.REPOSITORY)
    assert len(split.repositories) == 23
    text = " ".join(render(split).split())
    assert "- | | acme/r22 | 9 | 3 | 75.0% | 46.8% to 91.1% | 6 | 4 | 5 |" in text
    assert "The JSON has 3 more teams" in text


def test_a_voter_in_two_teams_is_one_voter(report):
    load_pilot(30, voters=3)
    assert report().accuracy.voters == 3


def test_cards_are_judged_by_most_of_their_votes(report):
    load_pilot(8, wrong=3, together=2)
    expected = {"cards": 4, "accurate": 2, "inaccurate": 1, "tied": 1, "accuracy": 0.5}
    assert report().card_accuracy.model_dump() == expected


def test_participation_is_over_the_cards_that_could_be_voted_on(report):
    load(*pilot.TWO_TEAMS, change(), reviewer())
    load(card(key="voted"), vote(card="voted"), card(key="never shown"))
    load(card(key="ignored"), display(card="ignored"), vote(card="ignored", user_id=5))
    load(card(key="broken", status="unavailable"), display(card="broken", status="unavailable"))
    load(card(key="old", created_at="2026-10-01T00:00:00Z"), vote(card="old"))
    assert report().participation.model_dump() == {"displayed": 2, "votedOn": 1, "share": 0.5}


@pytest.mark.parametrize(("votes", "warned"), [(5, True), (4, False)])
def test_it_warns_above_40_percent_from_one_voter(report, votes, warned):
    load(*pilot.TWO_TEAMS, change())
    users = [1] * votes + list(range(2, 12 - votes))
    for key, user in enumerate(users):
        load(card(key=str(key)), vote(card=str(key), user_id=user))
    assert ("dominant_voter" in report(allowed=users).warnings) is warned


def test_a_pass_from_votes_that_move_together_is_fragile(report):
    load_pilot(200, wrong=12, together=4)
    found = report()
    assert (found.verdict, found.warnings) == ("PASS", ["fragile_pass"])
    assert found.confidence.effective_n == pytest.approx(49)
    assert found.confidence.lower < 0.85 < found.accuracy.lower


def test_the_same_votes_spread_out_are_not_fragile(report):
    load_pilot(200, wrong=12)
    assert (report().verdict, report().warnings) == ("PASS", [])


def test_it_warns_when_the_bots_own_votes_are_kinder(report):
    records = list(voted_pull_requests(200, wrong=14))
    for record in records[len(records) // 2 :]:
        if record["type"] == "vote":
            record["source"] = "button"
    load(*pilot.TWO_TEAMS, *records)
    assert "sources_disagree" in report().warnings
    assert {cell.label: cell.accuracy for cell in report().breakdowns.source} == {
        "button": 1,
        "reaction": 0.86,
    }


def test_it_says_when_votes_are_on_a_watched_bot(report):
    load(*pilot.TWO_TEAMS, change(), card(watched=True), reviewer(), vote())
    assert "watched_votes" in report().warnings


def missing(report):
    assert report.warnings == []
    return [gap.code for gap in report.missing]


def test_a_sync_behind_the_window_withholds_the_verdict(report):
    load_pilot()
    Installation.objects.filter(pk=2).update(synced_at=datetime(2020, 1, 1, tzinfo=UTC))
    assert (report().verdict, missing(report())) == ("INSUFFICIENT_DATA", ["sync_behind"])


def test_a_team_on_github_needs_a_finished_sync(report):
    load_pilot()
    assert missing(report()) == []
    Installation.objects.filter(pk=2).update(permissions={"metadata": "read"})
    assert missing(report()) == ["sync_behind"]


@pytest.mark.parametrize(("day", "codes"), [(1, []), (2, ["sync_too_recent"])])
def test_a_sync_must_reach_the_windows_start(report, day, codes):
    load_pilot()
    later, horizon = datetime(2026, 12, 1, tzinfo=UTC), datetime(2026, 11, day, tzinfo=UTC)
    Installation.objects.filter(pk=2).update(synced_at=later)
    Repository.objects.update(synced_through=later, listing={"horizon": horizon.isoformat()})
    assert missing(report()) == codes


def test_accuracy_is_broken_down_each_way(report):
    load(*pilot.TWO_TEAMS, change(author_kind="agent"), reviewer())
    load(card(model="small", risk="Logic"), vote(verdict="down"))
    load(card(key="b"), vote(card="b", voted_at="2026-11-16T00:00:00Z"))
    found = {
        key: {cell.label: (cell.up, cell.down) for cell in cells}
        for key, cells in report().breakdowns
    }
    assert found == {
        "source": {"reaction": (1, 1)},
        "repository": {"acme/api": (1, 1)},
        "model": {"small": (0, 1), "unknown": (1, 0)},
        "risk": {"logic": (0, 1), "unknown": (1, 0)},
        "author_kind": {"agent": (1, 1)},
        "week": {"2026-11-09": (0, 1), "2026-11-16": (1, 0)},
    }
    assert "| Model      | small      | 1     | n<5 " in render(report())


def test_one_organisation_passes_only_with_repositories_as_teams(report):
    load(installation(), repository(10), repository(11, full_name="acme/web"))
    load(*voted_pull_requests(200, 4, repositories=[10, 11]))
    as_one = report(installations=[1])
    assert [obstacle.code for obstacle in as_one.forecast.obstacles] == ["one_organisation"]
    split = report(installations=[1], team_by=TeamBy.REPOSITORY)
    assert split.verdict == "PASS"
    assert "Each repository was counted as a team" in render(split)


def test_the_markdown_opens_with_the_verdict_and_what_is_missing(report):
    load_pilot(60, wrong=2, days=28)
    first_screen = render(report()).split("\n## ")[0]
    assert first_screen.startswith("# Gate report: INSUFFICIENT DATA\n")
    assert "Eligible votes: 60, and the gate needs 150." in first_screen
    assert (
        "With 90 more eligible votes, and the other minimums met, the chances are: PASS"
        in first_screen
    )
    assert len(first_screen.splitlines()) < 24


def test_names_stay_text_and_no_voter_is_named(report):
    load_pilot()
    load(installation(1, "[a](x)|<b>"), card(1, repository=20, model="*bold*"))
    markdown = render(report())
    assert r"\[a\](x)\|\<b\>" in markdown
    assert r"\*bold\*" in markdown
    assert "voter20" not in markdown + report().as_json()


def test_an_empty_window_reports_without_figures(report):
    load(*pilot.TWO_TEAMS)
    found = report(since=date(2020, 1, 1), until=date(2999, 1, 1))
    assert (found.verdict, found.accuracy.accuracy) == ("INSUFFICIENT_DATA", None)
    assert "No eligible vote came" in render(found)


def test_the_number_of_queries_does_not_grow(report):
    counts = []
    for votes in (10, 300):
        load_pilot(votes)
        with CaptureQueriesContext(connection) as queries:
            report()
        counts.append(len(queries))
    assert counts[0] == counts[1]
