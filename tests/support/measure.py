"""Clocks and gauges for the benchmarks."""

import gc
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.db import connection

from tests.support.processes import GRAFT

SCALE = float(os.environ.get("GRAFT_BENCH_SCALE", "1"))

same_on_any_database = pytest.mark.skipif(
    connection.vendor != "sqlite", reason="it does not depend on the database; run it on SQLite"
)

# A child's peak memory starts at its parent's size, so a small process stands between the two.
_GAUGE = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{seconds} {peak / (2**20 if sys.platform == 'darwin' else 2**10)}")
sys.exit(code)
"""


@dataclass
class Cost:
    seconds: float
    megabytes: float | None = None
    queries: int | None = None


def scaled(size):
    return max(1, int(size * SCALE))


def cost_of_call(function, repeat=3):
    """The best time of a few calls, and the queries of one."""
    times = []
    queries = 0

    def count(execute, *arguments):
        nonlocal queries
        queries += 1
        return execute(*arguments)

    # Collecting the test run's own objects would otherwise be charged to the call.
    gc.collect()
    gc.freeze()
    for _ in range(repeat):
        queries = 0
        with connection.execute_wrapper(count):
            start = time.perf_counter()
            function()
            times.append(time.perf_counter() - start)
    return Cost(min(times), queries=queries)


def cost_of_command(*arguments, env=None, repeat=1, exit_codes=(0,)):
    """The best time and peak memory of a whole `graft` process. `env` is `processes.env`."""
    costs = []
    for _ in range(repeat):
        with tempfile.NamedTemporaryFile() as gauge:
            done = subprocess.run(
                [sys.executable, "-S", "-c", _GAUGE, gauge.name, *GRAFT, *map(str, arguments)],
                env=env,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
            assert done.returncode in exit_codes, done.stderr
            costs.append(Cost(*map(float, Path(gauge.name).read_text().split())))
    return min(costs, key=lambda cost: cost.seconds)
