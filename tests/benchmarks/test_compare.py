"""What comparing bots costs, and how often its intervals and verdicts are right."""

import random
import time
import tracemalloc
from datetime import timedelta
from itertools import cycle, islice

import pytest

from gate.compare.build import compare
from gate.compare.from_github import compare_with_token
from tests.support.github.review_threads import start_thread
from tests.support.github.server import PERSONAL_TOKEN
from tests.support.measure import Cost, scaled
from tests.support.trials import WINDOW, Habit, coverage, false_alarms, reports, trial

RUNS = max(scaled(1000), 400)


def test_requests_and_points_of_the_token_form(github, settings, figures):
    """Each pull request has five threads with a reply each, and three bots' cards."""
    settings.GRAFT_BASELINE_GITHUB_TOKEN = PERSONAL_TOKEN
    size, api = max(scaled(1000), 200), github.team().repository()
    rabbit, copilot, cursor = map(
        github.bot, ["coderabbitai", "copilot-pull-request-reviewer", "cursor"]
    )
    for n in range(size):
        pull = api.pull(at=WINDOW.start + timedelta(hours=n))
        summary = pull.comment(rabbit, "review in progress by coderabbit.ai", pull.created_at)
        summary.edit("summarize by coderabbit.ai", pull.created_at + timedelta(minutes=5))
        pull.review(copilot, "COMMENTED", pull.created_at, "## Pull request overview")
        pull.review(cursor, "COMMENTED", pull.created_at, "<!-- BUGBOT_REVIEW -->")
        for author in (rabbit, rabbit, copilot, cursor, github.user("ann")):
            start_thread(pull, author, "BUGBOT_BUG_ID").reply(pull.author, "Done")
        pull.merge()

    report = compare_with_token(["acme/api"], WINDOW)

    requests, points = len(github.requests) / size, github.points / size
    note = f"{requests:.3f} requests and {points:.3f} points each; at most 0.15 and 0.4"
    figures("graft compare --auth token", f"{size:,} pull requests", note=note)
    assert sum(bot.findings for bot in report.bots) + report.people.findings == 5 * size
    assert requests <= 0.15
    assert points <= 0.4


@pytest.mark.parametrize("findings", [100_000, 1_000_000])
def test_the_calculation_alone(figures, findings):
    habits = {"a": Habit(2, 0.3), "b": Habit(1, 0.6), "c": Habit(1, 0.4), None: Habit(1, 0.5)}
    sample = list(trial(random.Random(1), habits, 5000))

    def run():
        return compare(islice(cycle(sample), scaled(findings) // 5), WINDOW)

    start = time.process_time()
    run()
    seconds = time.process_time() - start
    tracemalloc.start()
    run()
    megabytes = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    size = f"about {scaled(findings):,} findings"
    figures("comparison, from rows in memory", size, Cost(seconds, megabytes), "at most 100 MB")
    assert megabytes <= 100


@pytest.mark.parametrize(
    ("prs", "findings", "rates", "agreement", "shared"),
    [
        (30, 2, (0.5, 0.3), 0.6, True),
        (30, 2, (0.5, 0.3), 1, False),
        (30, 0.3, (0.85, 0.1), 1, False),
        (30, 4, (0.85, 0.1), 1, True),
        (30, 4, (0.1, 0.1), 0.8, False),
        (200, 0.1, (0.5, 0.3), 0.6, True),
        (200, 2, (0.6, 0.1), 0.8, False),
    ],
)
def test_intervals_hold_the_truth(figures, prs, findings, rates, agreement, shared):
    habits = {name: Habit(findings, rate) for name, rate in zip("ab", rates, strict=True)}
    held = coverage(habits, prs, RUNS, agreement=agreement, shared=shared)
    note = ", ".join(f"{kind} {share:.1%}" for kind, share in held.items())
    size = f"{prs} pull requests, {findings} findings on each, rates {rates}"
    figures("comparison: intervals that hold", size, note=f"{note}; at least 93%")
    assert min(held.values()) >= 0.93


@pytest.mark.parametrize("bots", [2, 3, 4, 5])
@pytest.mark.parametrize(("prs", "findings"), [(30, 0.3), (30, 3), (150, 1)])
def test_equal_bots_are_seldom_ranked(figures, bots, prs, findings):
    share = false_alarms(bots, Habit(findings, 0.4), prs, RUNS, agreement=0.8, shared=False)
    size = f"{bots} bots, {prs} pull requests, {findings} findings on each"
    figures("comparison: equal bots ranked", size, note=f"{share:.1%}; at most 5%")
    assert share <= 0.05


def test_yield_bought_with_noise_is_a_trade_off(figures):
    found = reports({"precise": Habit(1, 0.7), "noisy": Habit(6, 0.25)}, 200, RUNS // 4)
    share = sum(report.pairs[0].verdict == "trade_off" for report in found) / len(found)
    figures("comparison: noise is a trade-off", "200 pull requests", note=f"{share:.1%} of reports")
    assert share >= 0.9
    assert not any(report.pairs[0].ahead == "noisy" for report in found)
