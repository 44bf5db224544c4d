"""A mistyped run is refused or can be deleted, through the command, the API and the console."""

import pytest

from graft.console.pages import url_of
from metrics.models import ReviewTimePR, ReviewTimeRun
from metrics.review_time.selection import runs_for_report
from pilots.models import Job
from tests.support import console, rows
from tests.support.api import Caller, error
from tests.support.github.protocol import Reply
from tests.support.jobs import run_due_jobs
from tests.support.review_times import PILOT, approved, reviewed_pulls, run

LIST = "/admin/metrics/reviewtimerun/"
OCTOBER = {"period": "baseline", "since": "2026-10-01", "until": "2026-11-01"}


def baseline_in_report():
    return runs_for_report(rows.repository_ids(), PILOT)[0].baseline


def test_a_mistyped_year_stores_nothing(api, baseline):
    reviewed_pulls(api, 2)
    good = baseline("--json").json()["run"]
    result = baseline("--from", "2016-10-01", "--to", "2016-11-01")
    assert result.code == 2
    assert "no pull request opened from 2016-10-01 to before 2016-11-01" in result.err
    assert ReviewTimeRun.objects.get().pk == good


def test_a_job_for_a_mistyped_year_fails_with_the_cause(api):
    Caller("write").post("/baseline-runs", OCTOBER | {"repository": "acme/api"})
    [job] = run_due_jobs()
    assert (job.state, "check the dates" in job.outcome) == ("failed", True)
    assert not ReviewTimeRun.objects.exists()


def test_an_empty_run_that_is_stored_already_displaces_no_other(api):
    rows.load(
        *run("baseline", approved(30)), *run("baseline", since="2016-10-01", until="2016-11-01")
    )
    assert baseline_in_report().since.year == 2026


@pytest.mark.parametrize("flags", [[], ["--dry-run"], ["--auth", "token"]])
def test_the_command_refuses_a_mistyped_branch(api, baseline, flags):
    reviewed_pulls(api, 1)
    result = baseline("--base", "mian", *flags)
    assert (result.code, "never had a pull request against mian" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"base": "mian"}, "never had a pull request against mian"),
        ({"since": "2999-01-01", "until": "2999-02-01"}, "in the future"),
    ],
)
def test_the_form_and_the_api_refuse_before_any_job(api, mistake, cause):
    reviewed_pulls(api, 1)
    sent = OCTOBER | mistake
    page = console.client_of("coordinator").post(f"{LIST}add/", sent | {"repository": 10})
    status, message = error(
        Caller("write").post("/baseline-runs", sent | {"repository": "acme/api"})
    )
    assert (cause in page.text, status, cause in message) == (True, 422, True)
    assert not Job.objects.exists()


def test_a_run_is_queued_when_github_cannot_check_its_branch(github, api):
    reviewed_pulls(api, 1)[0].base_ref_name = "next"
    github.fail(Reply(403), when="/pulls")
    Caller("write").post("/baseline-runs", OCTOBER | {"repository": "acme/api", "base": "next"})
    assert run_due_jobs()[0].result["prs"] == 1


@pytest.mark.parametrize("through", ["command", "api", "console"])
def test_deleting_a_wrong_run_brings_back_the_good_one(api, graft, through):
    rows.load(*run("baseline", approved(30)), *run("baseline", approved(9), since="2025-10-01"))
    wrong = baseline_in_report()
    assert wrong.since.year == 2025
    if through == "command":
        assert graft("graft_baseline_delete", "--id", wrong.pk).out == f"deleted run {wrong.pk}\n"
    elif through == "api":
        assert Caller("write").send("DELETE", f"/baseline-runs/{wrong.pk}", None).status_code == 204
    else:
        assert console.client_of("viewer").post(url_of(wrong, "delete")).status_code == 403
        coordinator = console.client_of("coordinator")
        assert url_of(wrong, "delete") in coordinator.get(url_of(wrong)).text
        coordinator.post(url_of(wrong, "delete"))
    assert (baseline_in_report().since.year, ReviewTimePR.objects.count()) == (2026, 1)
    assert graft("graft_baseline_delete", "--id", wrong.pk).code == 2


def test_the_lists_show_the_branch_and_the_hours(api, graft):
    hours = "Mon-Fri 09:00-18:00 UTC except 2026-12-25"
    rows.load(*run("baseline", approved(30), base="release/1.x", schedule=hours))
    printed = graft("graft_baseline_list", "--installation", rows.TEAM).out
    for text in (printed, console.client_of("viewer").get(LIST).text):
        assert "release/1.x" in text
        assert "Mon-Fri 09:00-18:00 UTC, less 1 holiday" in text
