"""Three bots on the stand-in, from the first sync to their verdicts, in Chromium and by command."""

import json

from playwright.sync_api import expect

from pilots.card_presets import PRESETS
from pilots.sync import operations
from tests.support import console, rows
from tests.support.browser import Visitor, chromium, needs_chromium
from tests.support.live import ago

# Each bot has 100 cards with two votes each. 196 of 200 is 98%, and 140 of 200 is 70%.
DOWN_VOTES = {"coderabbit": 4, "cursor": 60, "sourcery": 0}
VERDICTS = {"coderabbit": "PASS", "cursor": "FAIL", "sourcery": "PASS"}
SINCE = ago(days=30).date()


def run_the_bots(github):
    """Two bots share each team's first repository, and the third has the second."""
    for team in (1, 2):
        rows.load(rows.installation(team, f"team{team}"))
        rows.load({"type": "pilot", "installation": team, "name": "trial", "since": SINCE})
        live = github.team(team, f"team{team}")
        for pk, names in ((team * 10, ["coderabbit", "cursor"]), (team * 10 + 1, ["sourcery"])):
            repository = live.repository(pk, f"service{pk}")
            people = [repository.member(f"user{n}") for n in range(10)]
            for n in range(50):
                at = ago(days=22 - n % 20)
                pull = repository.pull(at=at)
                first, second = people[n % 10], people[(n + 1) % 10]
                pull.review(first, at=at)
                pull.review(second, at=at)
                for name in names:
                    account = github.bot(PRESETS[name].login.removesuffix("[bot]"))
                    card = pull.comment(account, PRESETS[name].marker, at)
                    card.react(first, "-1" if n < DOWN_VOTES[name] / 2 else "+1", at)
                    card.react(second, "+1", at)
        operations.perform(operations.sync, team)


def add_the_bots(coordinator):
    for team in ("team1", "team2"):
        coordinator.follow("Teams", team)
        for name in VERDICTS:
            coordinator.press(f"Add {PRESETS[name].login}")
            coordinator.sees(f"Saved the bot {name}")
        expect(coordinator.page.locator("#jobs")).to_have_attribute(
            "data-live", "off", timeout=120_000
        )


@needs_chromium
def test_three_bots_each_get_their_own_verdict(github, processes):
    run_the_bots(github)
    console.user("coordinator")
    server = processes.serve(**github.env, GRAFT_WEB_WORKERS="1", GRAFT_JOB_WORKERS="1")

    with chromium() as browser:
        coordinator = Visitor(browser, server.url, "coordinator")
        verdicts = coordinator.page.locator(".verdict .word")
        add_the_bots(coordinator)
        coordinator.follow("Home")
        expect(verdicts).to_have_text(list(VERDICTS.values()))
        coordinator.follow("Gate")
        coordinator.sees("Several bots have cards here")
        for name, verdict in VERDICTS.items():
            coordinator.follow(name)
            expect(verdicts).to_have_text(verdict)
            printed = processes.run("gate", "report", "--pilot", "trial", "--bot", name, "--json")
            for report in map(json.loads, (printed.stdout, coordinator.download("JSON"))):
                assert (report["bot"], report["verdict"]) == (name, verdict)
                votes, coverage = report["accuracy"], report["coverage"]
                assert (votes["n"], votes["down"], coverage["prs"]) == (200, DOWN_VOTES[name], 100)

        coordinator.page.get_by_text("Teams, window and allow-list").press("Enter")
        coordinator.fill({"From": str(ago(days=10).date())})
        coordinator.press("Show report")
        expect(coordinator.page.get_by_role("heading", level=1)).to_contain_text("trial")
        assert coordinator.trouble == []
    assert "Traceback" not in server.output()
