"""`graft`, with short waits and one more kind of job, for tests that cause faults.

`PATIENCE` in the environment is how many seconds a cluster may show no sign of work, and
`JOB_TIMEOUT` how many a step may take before its worker is killed.
"""

import os
import time
from datetime import timedelta
from pathlib import Path

import django
from django.conf import settings


def hold(job):
    """Note each try in a file, then wait until the file has the word `go`."""
    file = Path(job.arguments["file"])
    with file.open("a") as notes:
        notes.write("try\n")
    while "go" not in file.read_text():
        time.sleep(0.05)
    return "let go"


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "graft.settings"
    if seconds := os.environ.get("JOB_TIMEOUT"):
        settings.GRAFT_JOB_TIMEOUT = timedelta(seconds=int(seconds))
        settings.Q_CLUSTER["timeout"] = int(seconds)
    django.setup()

    from graft import cli
    from graft.server import cluster, supervisor
    from pilots.jobs import broker, kinds, runner, upkeep

    broker.TICK_EVERY = upkeep.TICK_EVERY = timedelta(seconds=0.5)
    runner.RETRY_DELAYS[:] = [timedelta(seconds=0.2)] * 10
    supervisor.GRACE = timedelta(hours=1)  # so that a stop that hangs fails its test
    if seconds := os.environ.get("PATIENCE"):
        cluster.PATIENCE = timedelta(seconds=int(seconds))
    kinds.register(kinds.JobKind("hold", "Hold a worker", hold, per_team=False))
    cli.main()
