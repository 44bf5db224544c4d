from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats.proportion import proportion_confint

from gate.rule import Coverage, Score, Step, Totals, Verdict, decide

FULL = Coverage(100, 100, 100)


def evidence(up=190, down=6, *, voters=8, teams=None, prs=70, days=21, coverage=FULL):
    if isinstance(voters, int):
        voters = [
            (len(range(index, up, voters)), len(range(voters - 1 - index, down, voters)))
            for index in range(voters)
        ]
    n = sum(map(sum, voters))
    return Totals([Score(*v) for v in voters], teams or [n // 2, n - n // 2], prs, days, coverage)


def outcome(*args, **kwargs):
    decision = decide(evidence(*args, **kwargs))
    return decision.verdict, [reason.code for reason in decision.reasons]


def test_it_passes_with_each_minimum_just_met():
    just = {"voters": 6, "teams": [40, 110], "prs": 50, "days": 14}
    assert outcome(148, 2, **just, coverage=Coverage(100, 98, 98)) == ("PASS", ["pass"])


@pytest.mark.parametrize(
    ("short", "code"),
    [
        ({"up": 149, "down": 0}, "below_min_votes"),
        ({"prs": 49}, "below_min_prs"),
        ({"voters": 5}, "below_min_voters"),
        ({"teams": [157, 39]}, "below_min_installations"),
        ({"days": 13}, "window_too_short"),
        ({"coverage": Coverage(0, 0, 0)}, "no_prs_opened"),
    ],
)
def test_one_missing_minimum_holds_the_verdict_back(short, code):
    assert outcome(**short) == ("INSUFFICIENT_DATA", [code])


def test_it_lists_every_missing_minimum():
    assert len(outcome(voters=[], prs=0, days=0)[1]) == 5


def test_a_small_third_team_does_not_block():
    assert outcome(teams=[150, 45, 1])[0] == "PASS"


def test_a_clearly_bad_bot_fails_before_the_minimums():
    assert outcome(35, 15, teams=[49, 1], prs=9, days=2) == ("FAIL", ["upper_below_target"])


@pytest.mark.parametrize("narrow", [{"down": 14}, {"voters": 5}, {"teams": [50, 0]}])
def test_a_narrow_sample_cannot_fail_early(narrow):
    assert outcome(**{"up": 35, "down": 15} | narrow)[0] == "INSUFFICIENT_DATA"


@pytest.mark.parametrize(
    ("coverage", "expected"),
    [
        (Coverage(100, 97, 100), ("FAIL", ["coverage_cards"])),
        (Coverage(100, 100, 97), ("FAIL", ["coverage_provenance"])),
        (Coverage(51, 49, 49), ("FAIL", ["coverage_cards", "coverage_provenance"])),
        (Coverage(100, 97, 97, 1, 1), ("INSUFFICIENT_DATA", ["collection_incomplete"])),
        (Coverage(100, 90, 93, 7, 7), ("FAIL", ["coverage_cards"])),
    ],
)
def test_short_coverage_fails_unless_unread_pull_requests_could_mend_it(coverage, expected):
    assert outcome(coverage=coverage) == expected


def test_from_400_votes_the_point_estimate_decides():
    assert outcome(360, 40) == ("PASS", ["point_estimate_decides"])
    assert outcome(359, 41) == ("FAIL", ["point_estimate_decides"])
    assert outcome(359, 40) == ("INSUFFICIENT_DATA", ["inconclusive"])


def test_a_pass_must_hold_without_the_most_active_voter():
    decision = decide(evidence(voters=[(120, 0), *[(13, 2)] * 6]))
    (reason,) = decision.reasons
    assert (decision.verdict, decision.step) == (Verdict.INSUFFICIENT_DATA, Step.LEAVE_ONE_OUT)
    assert (reason.votes, reason.accuracy, reason.accuracy_without) == (120, 198 / 210, 78 / 90)
    assert "without them, 86.7%" in reason.message


def test_a_failing_share_is_never_printed_as_the_target():
    (reason,) = decide(evidence(8999, 1001)).reasons
    assert reason.message.startswith("89.9% of 10,000")


def plain_reading(case):
    """The rule read a second time, with statsmodels' interval and exact fractions."""

    def bounds(up, n):
        return proportion_confint(up, n, method="wilson")

    def accurate(up, n):
        return Fraction(up, n) >= Fraction(9, 10) and (n >= 400 or bounds(up, n)[0] >= 0.85)

    up, n = sum(v.up for v in case.voters), sum(v.n for v in case.voters)
    broad = len(case.voters) >= 6
    if n >= 50 and broad and min(case.team_votes) > 0 and bounds(up, n)[1] < 0.9:
        return "FAIL"
    if n < 150 or case.prs < 50 or not broad or min(case.team_votes) < 40 or case.days < 14:
        return "INSUFFICIENT_DATA"
    if Fraction(min(case.coverage[1:3]), case.coverage.prs) < Fraction(98, 100):
        return "FAIL"
    if not accurate(up, n):
        return "FAIL" if n >= 400 else "INSUFFICIENT_DATA"
    most = max(v.n for v in case.voters)
    holds = all(accurate(up - v.up, n - v.n) for v in case.voters if v.n == most)
    return "PASS" if holds else "INSUFFICIENT_DATA"


voter = st.builds(
    lambda n, down: (n - down, down), st.sampled_from([8, 25, 40, 41, 70]), st.integers(0, 7)
)


@settings(max_examples=400)
@given(
    voters=st.lists(voter, min_size=5, max_size=14),
    prs=st.sampled_from([49, 50, 51, 90]),
    days=st.sampled_from([13, 14, 15, 30]),
    cards=st.integers(97, 100),
)
def test_it_agrees_with_a_plain_reading(voters, prs, days, cards):
    case = evidence(voters=voters, prs=prs, days=days, coverage=Coverage(100, cards, 100))
    assert decide(case).verdict == plain_reading(case)


@given(voters=st.lists(voter, min_size=6, max_size=14), data=st.data())
def test_the_order_of_voters_does_not_matter(voters, data):
    assert outcome(voters=voters) == outcome(voters=data.draw(st.permutations(voters)))
