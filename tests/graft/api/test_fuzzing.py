"""schemathesis against a running server. `API_FUZZ_EXAMPLES=200` makes it a long run."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.api import DAYS, add_team, secret

EXAMPLES = os.environ.get("API_FUZZ_EXAMPLES")
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def test_no_request_gets_a_server_error_or_an_undocumented_answer(processes, github, tmp_path):
    acme = add_team(1)
    add_team(2)
    github.team().repository()
    # Random ids would get no further than a 404, so most are drawn from what is stored.
    (tmp_path / "schemathesis.toml").write_text(f"""
        headers = {{ Authorization = "Bearer {secret("write")}" }}

        [dictionaries]
        ids.values = [1, 2, {acme.repository}, {acme.job}, {acme.report}, {acme.run}]
        teams.values = [1, 2]
        names.values = ["acme", "globex", "acme/api"]
        days.values = {list(DAYS.values())}

        [parameters]
        "path.id" = {{ dictionary = "ids", probability = 0.8 }}
        "path.name" = {{ dictionary = "names", probability = 0.5 }}
        "query.pilot" = {{ dictionary = "names", probability = 0.9 }}
        "body.pilot" = {{ dictionary = "names", probability = 0.9 }}
        "body.repository" = {{ dictionary = "names", probability = 0.9 }}
        "body.installation[*]" = {{ dictionary = "teams", probability = 0.9 }}
        "body.since" = {{ dictionary = "days", probability = 0.5 }}

        [[operations]]
        include-operation-id = "send_events"
        headers = {{ Authorization = "Bearer {secret("ingest", team=1)}" }}
        parameters = {{ "body.events[*].repository" = {acme.repository} }}
    """)
    server = processes.serve("--no-worker", GRAFT_WEB_WORKERS="1", **github.env)
    run = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run"),
            f"{server.url}/api/v1/openapi.json",
            f"--checks={','.join(CHECKS)}",
            f"--phases={'coverage,fuzzing' if EXAMPLES else 'fuzzing'}",
            f"--max-examples={EXAMPLES or 3}",
            *("--seed=1", "--generation-database=none", "--suppress-health-check=all"),
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    print(run.stdout)
    assert run.returncode == 0, run.stderr
    assert "Traceback" not in server.output()
