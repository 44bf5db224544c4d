"""The gate report against a bare read of its votes."""

import pytest
from django.db import connection

from gate.markdown.report import render
from gate.report import build_report
from gate.scope import resolve_scope
from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.models import Vote
from tests.support import bulk, rows
from tests.support.measure import cost_of_call, cost_of_command, scaled

MOST_BARE_READS = 6.5
MOST_MEGABYTES = 200
SMALL_SECONDS = 0.7
COMMAND = ["graft_gate_report", "--installation", 1, "--installation", 2]
COMMAND += ["--since", bulk.WINDOW.since, "--until", bulk.WINDOW.until]


def read_votes():
    """Fetch every vote row and do nothing with it. Times stay text, as parsing them is slow."""
    columns = [field.column for field in Vote._meta.concrete_fields if field.name != "voted_at"]
    with snapshot(), connection.chunked_cursor() as cursor:
        plan_for_full_scans()
        cursor.execute(
            f"SELECT {', '.join(columns)}, CAST(voted_at AS text) FROM {Vote._meta.db_table}"
        )
        while cursor.fetchmany(5000):
            pass


def finished_report():
    window = bulk.WINDOW
    report = build_report(
        resolve_scope(installations=[1, 2], since=window.since, until=window.until)
    )
    return render(report), report.as_json()


def test_a_small_report(processes, figures):
    bulk.fill(1000)

    cost = cost_of_command(*COMMAND, env=processes.env, repeat=7)

    figures("graft gate report", "1,000 votes", cost, f"under {SMALL_SECONDS} s")
    assert cost.seconds < SMALL_SECONDS


@pytest.mark.parametrize("votes", [scaled(100_000), scaled(1_000_000)])
def test_a_large_report(processes, figures, votes):
    bulk.fill(votes)

    bare, report = cost_of_call(read_votes), cost_of_call(finished_report)
    command = cost_of_command(*COMMAND, env=processes.env)
    rows.load(rows.installation(3, "other"), rows.repository(3000, 3, "other/api"))
    filtered = cost_of_call(finished_report)

    times, size = report.seconds / bare.seconds, f"{votes:,} votes"
    figures("a bare read of the votes", size, bare)
    figures(
        "the finished report", size, report, f"{times:.1f} bare reads; at most {MOST_BARE_READS}"
    )
    note = f"{filtered.seconds / bare.seconds:.1f} bare reads"
    figures("the same, with a third team to leave out", size, filtered, note)
    figures("graft gate report", size, command, f"under {MOST_MEGABYTES} MB")
    assert times <= MOST_BARE_READS
    assert command.megabytes < MOST_MEGABYTES
