"""The commands that have no benchmark of their own, each as a whole process."""

import pytest

from graft.demo.replay import write_replay_demo
from incidents.models import Incident
from metrics.models import ReviewTimeRun
from tests.support import bulk, review_times, rows
from tests.support.measure import cost_of_command, scaled
from tests.support.processes import ROOT

MOST_SECONDS = 3
MOST_MEGABYTES = 100


@pytest.mark.parametrize("votes", [scaled(10_000), scaled(100_000)])
def test_each_command(processes, figures, tmp_path, votes):
    bulk.fill(votes)
    listed = range(1, votes // 50 + 2)
    rows.load(*(rows.incident(repository=1000, fix_pr=number) for number in listed))
    rows.load(*review_times.run("baseline", review_times.approved(*listed), repository=1000))
    allow_file = tmp_path / "allow.txt"
    allow_file.write_text("".join(f"user{number}:{number}\n" for number in listed))
    team, days = ["--installation", 1], ["--from", bulk.WINDOW.since, "--to", bulk.WINDOW.until]
    commands = {
        "metrics rollup": [*team, *days],
        "incident add": ["--repo", "team1/service0", "--pr", 1],
        "incident edit": ["--id", Incident.objects.first().pk, "--severity", 2],
        "incident list": team,
        "incident remove": ["--id", Incident.objects.first().pk],
        "baseline list": team,
        "baseline delete": ["--id", ReviewTimeRun.objects.get().pk],
        "pilot allow-list store": [allow_file, "--name", "leads", *team],
        "pilot allow-list resolve": [allow_file, *team],
        "pilot enrol": team,
        "policy check": [ROOT / "docs/pilots/graft.service.yaml"],
        "token create": ["--name", "bench", "--scope", "read"],
        "working-hours": [*team, "--set", "Mon-Fri 9-18 UTC"],
    }
    for words, arguments in commands.items():
        cost = cost_of_command(*words.split(), *arguments, env=processes.env)
        figures(f"graft {words}", f"{votes:,} votes", cost, f"under {MOST_SECONDS} s")
        assert cost.seconds < MOST_SECONDS, words
        assert cost.megabytes < MOST_MEGABYTES, words


def test_the_demo_and_its_replay(processes, figures, tmp_path):
    pack = write_replay_demo(tmp_path)
    replay = ["pilot", "run", pack, "--repository", tmp_path / "repository"]
    costs = {
        "graft demo": cost_of_command("demo", env=processes.env),
        "graft pilot run": cost_of_command(*replay, env=processes.env),
    }
    for what, cost in costs.items():
        figures(what, "the demo", cost, f"under {MOST_MEGABYTES} MB")
        assert cost.megabytes < MOST_MEGABYTES, what
