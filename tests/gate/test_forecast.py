from dataclasses import replace
from datetime import date, timedelta

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gate.forecast import Pace, forecast, with_more_votes
from gate.rule import Coverage, Score, Totals, decide
from tests.support import pilot, rows
from tests.support.rows import load

TODAY = date(2026, 11, 15)


def totals(voters=((9, 0),) * 8, teams=None, prs=60, days=14, coverage=(60, 60, 60)):
    n = sum(map(sum, voters))
    teams = teams or [n // 2, n - n // 2]
    return Totals([Score(*v) for v in voters], teams, prs, days, Coverage(*coverage))


def foretell(case, recent=None, prs=None, could_split=False):
    recent = case.team_votes if recent is None else recent
    prs = case.prs if prs is None else prs
    pace = Pace(TODAY, TODAY, max(1, case.days), recent, prs, case.days)
    return forecast(case, pace, effective_n=case.score.n, could_split=could_split)


@pytest.mark.parametrize(
    ("case", "binding", "days"),
    [
        (totals(), "below_min_votes", 16),
        (totals(teams=[62, 10]), "below_min_installations", 42),
        (totals(prs=10), "below_min_prs", 56),
        (totals(days=2), "window_too_short", 12),
    ],
)
def test_it_names_the_last_minimum_and_its_date(case, binding, days):
    found = foretell(case)
    assert (found.binding, found.likely_date) == ([binding], TODAY + timedelta(days))
    assert (found.votes_needed, found.likely_verdict, found.obstacles) == (78, "PASS", [])


def test_just_under_the_target_it_takes_400_votes_to_fail():
    found = foretell(totals([(22, 3)] * 8))
    assert (found.votes_needed, found.likely_verdict) == (200, "FAIL")
    assert found.binding == ["inconclusive"]


def test_short_coverage_is_a_warning_and_no_part_of_the_forecast(report):
    load(*pilot.TWO_TEAMS, *pilot.voted_pull_requests(120), *map(rows.change, range(901, 904)))
    found = report()
    assert (found.warnings, found.forecast.votes_needed) == (["low_coverage"], 30)
    load(*pilot.voted_pull_requests(150))
    assert report().verdict == found.forecast.likely_verdict == "PASS"


def test_a_leading_voter_who_is_kinder_only_by_chance_is_no_obstacle():
    found = foretell(totals([(6, 0), (2, 1), (2, 1), *[(3, 0)] * 4]))
    assert (found.obstacles, found.chances.passes > found.chances.fails) == ([], True)


def test_one_active_team_is_enough_to_fail_early():
    found = foretell(totals([(5, 2)] * 6, teams=[40, 2]), recent=[14, 0])
    assert (found.obstacles, found.likely_date) == ([], TODAY + timedelta(8))


def test_each_missing_voter_needs_a_vote():
    assert foretell(totals([(100, 0)] * 3, prs=300)).votes_needed == 3


@pytest.mark.parametrize(
    ("case", "pace", "codes"),
    [
        (totals(teams=[72]), {}, ["one_team"]),
        (totals(teams=[72]), {"could_split": True}, ["one_organisation"]),
        (totals([(9, 0)] * 5), {}, ["few_voters"]),
        (totals([(9, 0)]), {}, ["few_voters"]),
        (totals(), {"recent": [0, 0]}, ["no_recent_votes"]),
        (totals(), {"recent": [30, 0]}, ["silent_team"]),
        (totals([(200, 0), *[(8, 2)] * 6]), {}, ["dominant_voter"]),
        (totals(coverage=(0, 0, 0)), {}, ["no_prs_opened"]),
        (totals(coverage=(60, 50, 50, 10, 10)), {}, ["collection_incomplete"]),
        (totals(), {"recent": [1, 0], "prs": 0}, ["silent_team"]),
        (totals(prs=20), {"prs": 0}, ["too_slow"]),
        (totals([], prs=0, days=0), {}, ["no_recent_votes", "few_voters"]),
    ],
)
def test_it_says_when_waiting_cannot_help(case, pace, codes):
    found = foretell(case, **pace)
    assert [obstacle.code for obstacle in found.obstacles] == codes
    assert found.likely_date is None


@given(st.lists(st.tuples(st.integers(4, 30), st.integers(0, 3)), min_size=6, max_size=12))
def test_the_vote_count_fed_back_into_the_rule_gives_a_verdict(voters):
    now = totals(voters)
    assume(decide(now).verdict == "INSUFFICIENT_DATA")
    found = foretell(now)
    assume(found.votes_needed)
    up = round(found.votes_needed * now.score.accuracy)
    later = totals(with_more_votes(now.voters, Score(up, found.votes_needed - up)))
    assert later.score.n == now.score.n + found.votes_needed
    assert decide(replace(later, days=15)).verdict != "INSUFFICIENT_DATA"
    assert found.likely_verdict in (None, decide(replace(later, days=15)).verdict)


def test_a_steady_pilot_gets_its_verdict_on_the_foretold_day(report, monkeypatch):
    monkeypatch.setattr("gate.report.today", lambda: date(2026, 11, 11))
    load(*pilot.TWO_TEAMS, *pilot.voted_pull_requests(28 * 8, days=28))
    found = report(until=date(2026, 11, 11)).forecast
    assert (found.votes_per_day, found.likely_date) == (8, date(2026, 11, 20))
    assert report(until=found.likely_date - timedelta(1)).verdict == "INSUFFICIENT_DATA"
    assert report(until=found.likely_date).verdict == found.likely_verdict == "PASS"
    assert report().forecast is None
