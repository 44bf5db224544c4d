"""Record files, in and out."""

import json

from tests.support import bulk
from tests.support.measure import cost_of_command, scaled

LEAST_RECORDS_A_SECOND = 10_000


def test_import_and_export(processes, figures, tmp_path):
    imports = []
    for team, votes in [(1, scaled(10_000)), (2, scaled(100_000))]:
        file, count = tmp_path / f"{team}.jsonl", 0
        with file.open("w") as lines:
            for record in bulk.pilot_records(votes, teams=[team]):
                count += 1
                lines.write(json.dumps(record) + "\n")

        stored = cost_of_command("graft_import", file, env=processes.env)
        written = cost_of_command("graft_export", "--installation", team, env=processes.env)

        size, rate = f"{count:,} records", count / stored.seconds
        figures("graft import", size, stored, f"{rate:,.0f} a second; at least 10,000")
        figures("graft export", size, written)
        imports.append(stored)

    small, large = imports
    assert rate >= LEAST_RECORDS_A_SECOND
    assert large.megabytes < small.megabytes * 1.25
