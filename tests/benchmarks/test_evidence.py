"""The `evidence` investigator on a long history, and on a large log."""

import json
import random

import pytest

from incidents.replay.investigators.evidence.investigator import investigate
from tests.benchmarks.test_replay_clone import long_history
from tests.support.evidence import ALERT, STYLES, TRACEBACKS, deploys, log
from tests.support.measure import cost_of_call, cost_of_command, same_on_any_database, scaled
from tests.support.replay import add_incident, git, make_repository, write

pytestmark = same_on_any_database

MAX_SECONDS = 5
MAX_GROWTH = 60
"""The megabytes that a large log may add to what a small one needs."""


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    commits = max(scaled(5000), 100)
    return commits, long_history(tmp_path_factory.mktemp("history") / "source", commits)


@pytest.mark.parametrize("share", [0.01, 0.9])
def test_an_incident_in_a_long_history(db, history, tmp_path, figures, share):
    commits, source = history
    deployed = int(commits * share)
    before, revision = git(source, "rev-parse", f"main~{deployed}", "main").split()
    guilty = git(source, "diff", "--name-only", "main^", "main").split()[0]
    crash = f'failed\nTraceback (most recent call last):\n  File "/app/{guilty}", line 9\nKeyError'
    files = {"app.log": log(crash), "deploys.log": deploys(-5, before, revision)}
    write(tmp_path, files | {"alert.txt": ALERT})

    cost = cost_of_call(lambda: investigate(source, tmp_path))

    size = f"{commits:,} commits, {deployed:,} in the deploy"
    figures("evidence: one incident", size, cost, f"under {MAX_SECONDS} s")
    assert investigate(source, tmp_path).files[0].path == guilty
    assert cost.seconds < MAX_SECONDS


def write_log(path, size, style, wording):
    """Two hours of traffic. In the last sixth, one entry in a hundred is a full disk."""
    chance = random.Random(1)
    full = f"failed\n{TRACEBACKS['python']}".replace("KeyError: 'sw'", "OSError: No space left")
    written = 0
    with path.open("w") as file:
        while written < size:
            minutes = 120 * written / size - 100
            failed = minutes > 0 and chance.random() < 0.01
            entry = ("ERROR", full) if failed else ("INFO", wording(chance))
            written += file.write(f"{STYLES[style](minutes, *entry)}\n")


def repetitive(chance):
    route = chance.choice(["quotes", "parcels", "labels", "invoices"])
    return f"GET /{route}/{chance.randrange(10**6)} 200 request={chance.getrandbits(128):032x}"


def never_the_same(chance):
    return f"search for {''.join(chance.choices('ghijklmnopqrstuvwxyz ', k=150))}"


@pytest.mark.parametrize(
    ("style", "wording"), [("plain", repetitive), ("json", repetitive), ("plain", never_the_same)]
)
def test_a_large_log_is_read_in_bounded_memory(processes, tmp_path, figures, style, wording):
    service, out = make_repository(tmp_path / "service"), tmp_path / "out"
    known = "cause: The disk was full.\noutcome: NOT_CODE_ISSUE\nclass: infrastructure\n"
    incident = add_incident(tmp_path / "pack", known=known, bundle={"alert.txt": ALERT})

    def replay(size):
        write_log(incident / "bundle/app.log", size, style, wording)
        options = ["--repository", service, "--out", out]
        return cost_of_command("graft_pilot_run", incident.parent, *options, env=processes.env)

    size = scaled(200_000_000)
    small, large = replay(size // 1000), replay(size)
    (incident / "bundle/app.log").unlink()

    growth = large.megabytes - small.megabytes
    what = f"evidence: replay with a {style} log, {wording.__name__.replace('_', ' ')}"
    note = f"{growth:.0f} MB more than for a thousandth of it; at most {MAX_GROWTH}"
    figures(what, f"{size / 1e6:.0f} MB", large, note)
    assert json.loads((out / "pilot.json").read_text())["summary"]["matched"] == 1
    assert growth < MAX_GROWTH
