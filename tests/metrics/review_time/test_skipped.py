"""What a run leaves out is counted and shown."""

from datetime import date

import pytest

from graft.console.pages import url_of
from metrics.models import ReviewTimeRun
from metrics.review_time.baseline import queue_run
from metrics.review_time.plan import BaselinePlan
from pilots.lib.window import Window
from pilots.models import Repository
from tests.support import console, rows
from tests.support.github.engine import execute
from tests.support.github.protocol import Reply
from tests.support.jobs import run_due_jobs
from tests.support.review_times import approved, reviewed_pulls, run

SKIPPED_ONE = "Skipped 1 pull request that GitHub could not return."
NODES = ["repository", "pullRequests", "nodes"]


def spoil(github, *pulls, field=None, error="NOT_FOUND"):
    """Have GraphQL's list give null for these pull requests, or for one field of each."""
    opened = {f"{pull.created_at:%FT%TZ}" for pull in pulls}

    def answer(request):
        body = execute(request)
        nodes = body["data"]["repository"]["pullRequests"]["nodes"]
        for index, node in enumerate(nodes):
            if node["createdAt"] in opened:
                nodes[index] = node | {field: None} if field else None
                if error:
                    path = [*NODES, index, *[field] * bool(field)]
                    body.setdefault("errors", []).append({"type": error, "path": path})
        return Reply(200, body)

    github.fail(answer, when="pullRequests(", times=999)


def test_a_timeline_that_is_a_404(github, api, baseline):
    reviewed_pulls(api, 3)
    github.fail(Reply(404), when="/issues/2/timeline", times=2)
    found = baseline("--auth", "token", "--json").json()
    assert ([pr["number"] for pr in found["prs"]], found["skipped"]) == ([1, 3], 1)
    assert SKIPPED_ONE in baseline("--auth", "token").out


@pytest.mark.parametrize("fault", [{}, {"error": None}, {"field": "labels"}])
@pytest.mark.parametrize("number", [1, 3, 4, 6])
def test_a_null_node_anywhere_on_a_page(github, api, baseline, fault, number):
    github.page_size = 3
    pulls = reviewed_pulls(api, 6)
    reviewed_pulls(api, 8, "2026-12-01T00:00:00Z")
    spoil(github, pulls[number - 1], **fault)
    found = baseline("--json").json()
    assert [pr["number"] for pr in found["prs"]] == [n for n in range(1, 7) if n != number]
    assert found["skipped"] == 1


def test_a_null_node_between_two_outside_the_period_is_not_counted(github, api, baseline):
    older, newer = (reviewed_pulls(api, 3, f"2026-{month}-01T00:00:00Z") for month in ("09", "12"))
    reviewed_pulls(api, 2)
    spoil(github, older[1], newer[1])
    assert baseline("--json").json()["skipped"] == 0


def test_one_that_goes_while_its_timeline_is_read(github, api, baseline):
    github.page_size = 2
    del github.nodes[reviewed_pulls(api, 3)[1].id]
    assert SKIPPED_ONE in baseline("--dry-run").out


def test_the_count_spans_a_jobs_steps_and_survives_an_export(
    github, api, settings, graft, tmp_path
):
    settings.GRAFT_JOB_TIMEOUT *= 0
    github.page_size = 3
    spoil(github, *reviewed_pulls(api, 8)[1::3])
    queue_run(Repository.objects.get(), BaselinePlan(Window(date(2026, 10, 1), date(2026, 11, 1))))
    [job] = run_due_jobs()
    assert job.outcome == "measured 5 pull requests, and skipped 3 that GitHub could not return"

    (tmp_path / "team.jsonl").write_text(graft("graft_export", "--installation", rows.TEAM).out)
    ReviewTimeRun.objects.all().delete()
    graft("graft_import", tmp_path / "team.jsonl")
    page = console.client_of("viewer").get(url_of(ReviewTimeRun.objects.get()))
    assert "Skipped 3 pull requests" in page.text


@pytest.mark.parametrize(("closed", "said"), [(3, False), (4, True)])
def test_it_says_when_most_approved_ones_were_closed_unmerged(api, baseline, closed, said):
    for pull in reviewed_pulls(api, 6)[:closed]:
        pull.merged_at = None
    assert (f"Most approved pull requests ({closed} of 6) were closed" in baseline().out) == said


def test_the_report_says_both(api, graft):
    landed = approved(10, 20, state="closed", minutes_to_merge=None)
    rows.load(*run("baseline", approved(30)), *run("shadow", landed))
    ReviewTimeRun.objects.update(skipped=2)
    window = ["--since", "2026-11-01", "--until", "2026-12-01"]
    report = graft("graft_gate_report", "--installation", rows.TEAM, *window).out
    assert "Skipped 4 pull requests" in report
    assert "Most approved pull requests (2 of 2) were closed" in report.replace("\\", "")
