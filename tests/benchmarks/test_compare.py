"""What comparing bots costs, and how often its intervals and verdicts are right."""

import os
from datetime import timedelta

import pytest

from gate.compare.document import BotComparison
from tests.support.github.review_threads import start_thread
from tests.support.github.server import PERSONAL_TOKEN
from tests.support.measure import cost_of_command, same_on_any_database, scaled
from tests.support.trials import WINDOW, Habit, coverage, false_alarms, reports

RUNS = max(scaled(1000), 400)

pytestmark = same_on_any_database


@pytest.mark.parametrize("size", [200, max(scaled(2000), 400)])
def test_the_token_form(github, figures, tmp_path, size):
    """Each pull request has five threads with a reply each, and three bots' cards."""
    api = github.team().repository()
    rabbit, copilot, cursor = map(
        github.bot, ["coderabbitai", "copilot-pull-request-reviewer", "cursor"]
    )
    for n in range(size):
        pull = api.pull(at=WINDOW.start + timedelta(minutes=30 * n))
        summary = pull.comment(rabbit, "review in progress by coderabbit.ai", pull.created_at)
        summary.edit("summarize by coderabbit.ai", pull.created_at + timedelta(minutes=5))
        pull.review(copilot, "COMMENTED", pull.created_at, "## Pull request overview")
        pull.review(cursor, "COMMENTED", pull.created_at, "<!-- BUGBOT_REVIEW -->")
        for author in (rabbit, rabbit, copilot, cursor, github.user("ann")):
            start_thread(pull, author, "BUGBOT_BUG_ID").reply(pull.author, "Done")
        pull.merge()

    flags = ["--repo", "acme/api", "--since", WINDOW.since, "--until", WINDOW.until]
    env = os.environ | github.env | {"GRAFT_BASELINE_GITHUB_TOKEN": PERSONAL_TOKEN}
    cost = cost_of_command("compare", "--auth", "token", *flags, "--out", tmp_path, env=env)
    report = BotComparison.model_validate_json(next(tmp_path.glob("*.json")).read_text())

    requests, points = len(github.requests) / size, github.points / size
    note = f"{requests:.3f} requests and {points:.3f} points each; at most 0.15 and 0.4"
    figures("graft compare --auth token", f"{size:,} pull requests", cost, note)
    assert sum(bot.findings for bot in report.bots) + report.people.findings == 5 * size
    assert requests <= 0.15
    assert points <= 0.4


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
