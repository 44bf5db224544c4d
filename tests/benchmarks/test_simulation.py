"""How the rule and its intervals behave on made-up bots whose true accuracy is known.

A card is right or wrong. Each of its three voters says so nine times in ten, and otherwise
answers as if about another card, which leaves the share of up votes at the true accuracy.
"""

import random
from collections import Counter

import pytest

from gate.confidence import clustered_interval, effective_sample_size
from gate.rule import Coverage, Score, Totals, Verdict, decide
from tests.support.measure import same_on_any_database

RUNS = 4000
VOTERS = 12
CARDS_A_WEEK = 20
WEEKS = 8

pytestmark = [pytest.mark.django_db, same_on_any_database]


def votes_on_a_card(draw, accuracy):
    truth = draw.random() < accuracy
    return [truth if draw.random() < 0.9 else draw.random() < accuracy for _ in range(3)]


def weekly_verdicts(draw, accuracy):
    ups, downs = [0] * VOTERS, [0] * VOTERS
    for week in range(1, WEEKS + 1):
        for _ in range(CARDS_A_WEEK):
            voters = draw.sample(range(VOTERS), 3)
            for voter, up in zip(voters, votes_on_a_card(draw, accuracy), strict=True):
                (ups if up else downs)[voter] += 1
        cards = week * CARDS_A_WEEK
        teams = [cards * 3 // 2] * 2
        covered = Coverage(cards, cards, cards)
        yield decide(Totals(list(map(Score, ups, downs)), teams, cards, week * 7, covered)).verdict


@pytest.mark.parametrize("cards", [50, 100])
def test_the_clustered_interval_holds_the_truth(figures, cards):
    draw, accuracy, held = random.Random(cards), 0.9, Counter()
    for _ in range(RUNS):
        ups = [sum(votes_on_a_card(draw, accuracy)) for _ in range(cards)]
        clusters = Counter(Score(up, 3 - up) for up in ups)
        score = Score.total(clusters.elements())
        clustered = clustered_interval(score, effective_sample_size(clusters))
        for name, (lower, upper) in [("plain", score.interval), ("clustered", clustered)]:
            held[name] += lower <= accuracy <= upper

    plain, clustered = held["plain"] / RUNS, held["clustered"] / RUNS
    note = f"clustered {clustered:.1%}, at least 93%; plain {plain:.1%}"
    figures("intervals that hold the truth", f"{cards * 3} votes", note=note)
    assert plain < 0.85
    assert clustered >= 0.93


def test_how_often_the_rule_passes_a_bot(figures):
    passes = []
    for percent in (85, 88, 92, 95):
        draw = random.Random(percent)
        pilots = [list(weekly_verdicts(draw, percent / 100)) for _ in range(RUNS)]
        undecided = Verdict.INSUFFICIENT_DATA
        answers = {
            "week 4": [pilot[3] for pilot in pilots],
            "week 8": [pilot[7] for pilot in pilots],
            "weekly, to the first verdict": [
                next((verdict for verdict in pilot if verdict != undecided), undecided)
                for pilot in pilots
            ],
            "weekly, until a pass": [Verdict.PASS in pilot and Verdict.PASS for pilot in pilots],
        }
        shares = {when: found.count(Verdict.PASS) / RUNS for when, found in answers.items()}
        note = "; ".join(f"{when}: {share:.1%}" for when, share in shares.items())
        figures("pilots that pass", f"a bot {percent}% accurate", note=note)
        passes.append(shares["week 8"])

    assert passes == sorted(passes)
    assert passes[0] < 0.05 < 0.95 < passes[-1]
