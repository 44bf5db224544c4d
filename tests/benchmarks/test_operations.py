"""What it costs to run the console: the purge, the doctor, the job queue and a start."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from statistics import median
from threading import Event

import pytest
from django.db import connection

from pilots.doctor.diagnosis import diagnose
from pilots.jobs.queue import start_job
from pilots.lib.window import midnight
from pilots.models import Change, Installation, Job, PurgeReceipt
from tests.support import bulk, rows
from tests.support.measure import Cost, cost_of_call, cost_of_command, scaled
from tests.support.processes import eventually

VOTES_IN_A_MILLION_ROWS = 281_000


@contextmanager
def intake():
    """Store pull requests for team 2 while the block runs. Yields how long each one took."""
    waits, stop = [], Event()

    def store():
        try:
            for number in itertools.count(1):
                start = time.perf_counter()
                rows.load(rows.change(number, repository=20))
                waits.append(time.perf_counter() - start)
                if stop.wait(0.02):
                    return
        finally:
            connection.close()

    rows.load(rows.installation(2, "globex"), rows.repository(20, 2, "globex/api"))
    with ThreadPoolExecutor() as pool:
        stored = pool.submit(store)
        try:
            yield waits
        finally:
            stop.set()
        stored.result()


@pytest.mark.parametrize("votes", [VOTES_IN_A_MILLION_ROWS // 10, VOTES_IN_A_MILLION_ROWS])
def test_a_purge_beside_another_teams_intake(processes, figures, votes):
    bulk.fill(scaled(votes), teams=[1])
    purge = ["graft_pilot_purge", "--installation", 1, "--confirm", "team1", "--even-if-active"]

    preview = cost_of_command(*purge, "--dry-run", env=processes.env)
    with intake() as waits:
        cost = cost_of_command(*purge, env=processes.env)

    size = f"{sum(PurgeReceipt.objects.get().counts.values()):,} rows"
    note = (
        f"under 20 s and 100 MB; meanwhile {len(waits):,} writes for another team took "
        f"{median(waits):.3f} s at the median and {max(waits):.2f} s at most"
    )
    figures("graft pilot purge --dry-run", size, preview)
    figures("graft pilot purge", size, cost, note)
    assert Change.objects.count() == len(waits)
    assert cost.seconds < 20
    assert cost.megabytes < 100
    assert sorted(waits)[-2] < 2  # The longest may be the wait for SQLite's compaction.


@pytest.mark.parametrize("votes", [30_000, 300_000])
def test_the_doctor(processes, figures, votes):
    bulk.fill(scaled(votes), teams=[1])
    team, now = Installation.objects.get(), midnight(bulk.WINDOW.until)

    checks = cost_of_call(lambda: diagnose(team, now))
    command = cost_of_command(
        "graft_pilot_doctor", "--installation", 1, env=processes.env, exit_codes=(0, 1)
    )

    figures("the doctor's checks", f"{scaled(votes):,} votes", checks)
    figures("graft pilot doctor", f"{scaled(votes):,} votes", command)
    assert checks.queries < 25


@pytest.mark.parametrize("jobs", [200, 2000])
def test_the_job_queue(processes, figures, jobs):
    jobs = scaled(jobs)
    rows.load(rows.installation())
    Installation.objects.update(enrolled_at=None)  # Each job is skipped, which leaves the overhead.
    for number in range(jobs):
        start_job("rollup", rows.TEAM, {"number": number})

    processes.start("graft_serve", "--no-web")
    eventually(lambda: not Job.objects.filter(finished_at=None).exists())

    first, last = Job.objects.earliest("started_at"), Job.objects.latest("finished_at")
    seconds = (last.finished_at - first.started_at).total_seconds()
    figures("empty jobs", f"{jobs:,} jobs", Cost(seconds), f"{jobs / seconds:,.0f} a second")
    assert Job.objects.filter(state="done", failures=0).count() == jobs


def test_a_start_and_the_probes(processes, admin_user, client, figures):
    start = time.perf_counter()
    processes.serve()
    figures("graft serve, until ready", "", Cost(time.perf_counter() - start))

    for path, queries in {"/healthz": 0, "/readyz": 2}.items():
        cost = cost_of_call(lambda path=path: client.get(path))
        figures(f"GET {path}", "", cost)
        assert cost.queries == queries
