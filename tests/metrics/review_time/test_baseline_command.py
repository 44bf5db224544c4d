from datetime import date, timedelta

import pytest
from django.utils import timezone

from incidents.models import Incident
from metrics.models import ReviewTimePR, ReviewTimeRun
from metrics.review_time.baseline import take_run
from metrics.review_time.plan import BaselinePlan
from pilots.github.limits import PATIENT
from pilots.lib.window import Window
from pilots.models import Installation, Repository
from tests.support import rows
from tests.support.github.protocol import Reply
from tests.support.github.server import PERSONAL_TOKEN, primary_limit, secondary_limit
from tests.support.processes import eventually
from tests.support.review_times import reviewed_pulls, run

OCTOBER = ["--repo", "acme/api", "--from", "2026-10-01", "--to", "2026-11-01"]


def cells(text, label):
    [line] = [line for line in text.splitlines() if line.startswith(f"| {label}")]
    return [cell.strip() for cell in line.split("|")[2:-1]]


def nothing_is_stored():
    return not ReviewTimeRun.objects.exists() and not ReviewTimePR.objects.exists()


def test_it_stores_a_finished_run_and_prints_its_figures(api, baseline):
    reviewed_pulls(api, 5)
    api.pull(at="2026-10-20T00:00:00Z").merge("2026-10-20T03:00:00Z")
    result = baseline("--period", "shadow")

    stored = ReviewTimeRun.objects.finished().get()
    assert (stored.period, stored.merged, stored.prs.count()) == ("shadow", 6, 6)
    assert stored.aggregates["human"]["minutesToFirstApproval"]["median"] == 120
    assert cells(result.out, "To merge") == ["3.0 h, 3.0 h, 3.0 h", "n<5", "3.0 h, 3.0 h, 3.0 h"]
    assert cells(result.out, "  merged without review") == ["1", "0", "1"]


def test_a_small_cell_is_hidden_in_the_table_and_kept_in_the_json(api, baseline):
    reviewed_pulls(api, 4)
    assert cells(baseline().out, "To first approval") == ["n<5"] * 3
    assert baseline("--json").json()["aggregates"]["all"]["minutesToFirstApproval"]["p90"] == 120


def test_no_text_login_or_commit_is_stored_or_printed(api, baseline, graft):
    [pull] = reviewed_pulls(api, 1)
    pull.title, pull.body = "secret title", "secret body"
    pull.push("secret message", "secret@example.com")
    api.member("ann").login = pull.author.login = "secret-login"
    shown = baseline("--json").out + graft("graft_export", "--installation", rows.TEAM).out
    shown += str([*ReviewTimeRun.objects.values(), *ReviewTimePR.objects.values()])
    assert "review_time_pr" in shown
    assert "secret" not in shown
    assert not any(commit.oid in shown for commit in pull.commits)


def test_a_stored_run_detects_its_periods_labelled_incidents_once(api, baseline):
    api.pull(7, at="2026-10-10T00:00:00Z", labels=["incident"], body="Reverts acme/api#3")
    api.pull(8, at="2026-11-10T00:00:00Z", labels=["incident"])
    assert [baseline().code, baseline().code] == [0, 0]
    assert list(Incident.objects.values_list("culprit_pr", "fix_pr")) == [(3, 7)]


@pytest.mark.parametrize("flags", [["--dry-run"], ["--auth", "token"]])
def test_a_dry_run_stores_nothing(api, baseline, flags):
    reviewed_pulls(api, 1)[0].labels = ["incident"]
    assert "Dry run: nothing was stored" in baseline(*flags).out
    assert nothing_is_stored()
    assert not Incident.objects.exists()


def test_a_token_needs_no_app_and_no_database_and_sends_only_gets(github, processes, tmp_path):
    reviewed_pulls(github.team().repository(), 5)
    done = processes.run(
        *["baseline", *OCTOBER, "--auth", "token"],
        GITHUB_API_URL=github.url,
        GRAFT_BASELINE_GITHUB_TOKEN=PERSONAL_TOKEN,
        GRAFT_DATA_DIR=str(tmp_path / "new"),
        DATABASE_URL="",
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert cells(done.stdout, "Pull requests") == ["5", "0", "5"]
    assert {request.method for request in github.requests} == {"GET"}
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(("auth", "requests"), [("app", 1 + 2), ("token", 1 + 60)])
def test_it_counts_its_requests_and_stops_at_the_first_older_one(
    github, api, baseline, auth, requests
):
    reviewed_pulls(api, 150, "2026-01-01T00:00:00Z")
    reviewed_pulls(api, 60)
    assert baseline("--auth", auth, "--json").json()["requests"] == len(github.requests) == requests


def test_a_former_name_costs_one_redirect(api, baseline):
    reviewed_pulls(api, 5)
    api.rename("acme/gateway")
    assert baseline("--auth", "token", "--json").json()["requests"] == 2 + 5


def test_a_page_that_times_out_is_asked_for_in_smaller_parts(github, api, baseline):
    github.most_at_once = 10
    reviewed_pulls(api, 30)
    assert baseline("--json").json()["aggregates"]["all"]["prs"] == 30


@pytest.mark.parametrize("auth", ["app", "token"])
def test_past_max_requests_it_exits_3_and_leaves_no_run(github, api, baseline, auth):
    github.page_size = 2
    reviewed_pulls(api, 9)
    result = baseline("--auth", auth, "--max-requests", 3)
    assert (result.code, result.out, len(github.requests)) == (3, "", 3)
    assert "--max-requests" in result.err
    assert nothing_is_stored()


@pytest.mark.parametrize("reply", [primary_limit(3000, 200), secondary_limit(901), Reply(500)])
def test_a_long_wait_or_an_outage_exits_3_and_spares_the_earlier_run(github, api, baseline, reply):
    github.page_size = 2
    reviewed_pulls(api, 5)
    earlier = baseline("--json").json()["run"]
    github.fail(reply, when="pullRequests", after=1, times=99)
    assert baseline().code == 3
    assert list(ReviewTimeRun.objects.values_list("pk", flat=True)) == [earlier]
    assert ReviewTimePR.objects.count() == 5


def test_a_rate_limit_within_max_wait_is_waited_out(github, api, baseline):
    reviewed_pulls(api, 1)
    github.fail(secondary_limit(1200), when="pullRequests")
    assert baseline("--max-wait", "20m").code == 0
    assert github.waits == [1200]


def test_a_run_in_which_github_returns_no_pull_request_is_not_stored(github, api, baseline):
    partial = {
        "data": {
            "repository": {
                "databaseId": 10,
                "pullRequests": {"nodes": [None], "pageInfo": {"hasNextPage": False}},
            }
        },
        "errors": [
            {"type": "SERVICE_UNAVAILABLE", "path": ["repository", "pullRequests", "nodes", 0]}
        ],
    }
    github.fail(Reply(200, partial), when="pullRequests")
    assert baseline().code == 3
    assert nothing_is_stored()


def test_a_killed_run_is_never_used(github, graft, processes):
    def hold(request):
        eventually(lambda: started and started[0].process.poll() is not None)

    started = []
    rows.load(rows.installation(), rows.repository())
    github.page_size = 2
    reviewed_pulls(github.team().repository(), 5)
    github.fail(hold, when="pullRequests", after=1)
    started.append(processes.start("baseline", *OCTOBER, **github.env))
    eventually(ReviewTimePR.objects.exists)
    started[0].kill()
    assert ReviewTimePR.objects.count() == 2
    window = ["--since", "2026-11-01", "--until", "2026-12-01"]
    report = graft("graft_gate_report", "--installation", rows.TEAM, *window, "--json").json()
    assert report["reviewTime"]["repositories"] == []
    assert report["escapedDefects"]["baseline"] is None
    assert "review_time" not in graft("graft_export", "--installation", rows.TEAM).out


def test_an_old_unfinished_run_is_cleared_away(api, baseline):
    rows.load(*run("baseline", finished=False, started_at=timezone.now() - timedelta(days=8)))
    rows.load(*run("baseline", finished=False, started_at=timezone.now()))
    baseline()
    assert ReviewTimeRun.objects.filter(finished_at=None).count() == 1


def test_progress_is_the_days_read_so_far(github, api):
    github.page_size = 2
    reviewed_pulls(api, 4, "2026-09-30T00:00:00Z", apart=timedelta(days=10))
    seen = []
    plan = BaselinePlan(Window(date(2026, 10, 1), date(2026, 11, 1)))
    take_run(
        Repository.objects.get(),
        plan,
        max_wait=PATIENT.max_wait,
        progress=lambda *pair: seen.append(pair),
    )
    assert seen == [(12, 31), (31, 31)]


def test_an_empty_dry_run_says_what_to_check(api, baseline):
    assert "There are none. Check the dates." in baseline("--dry-run").out


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--to", "2026-10-01"], "empty or reversed"),
        (["--from", "1 October"], "YYYY-MM-DD"),
        (["--from", "2999-01-01", "--to", "2999-02-01"], "in the future"),
        (["--period", "later"], "--period"),
        (["--max-requests", "0"], "--max-requests"),
        (["--max-wait", "soon"], "--max-wait"),
        (["--base", "a b"], "not a branch name"),
        (["--repo", "acme/web"], "unknown repository acme/web"),
        (["--repo", "acme", "--auth", "token"], "OWNER/NAME"),
        (["--repo", "acme/..", "--auth", "token"], "OWNER/NAME"),
        (["--working-hours", "Mon-Fri 9-18 UTC"], "is for a dry run"),
        (["--working-hours", "9-18", "--dry-run"], "days, hours and a time zone"),
    ],
)
def test_a_mistake_exits_2_in_one_line_before_any_request(github, api, baseline, flags, cause):
    result = baseline(*flags)
    assert (result.code, result.err.count("\n"), github.requests) == (2, 1, [])
    assert cause in result.err


@pytest.mark.parametrize(
    ("setting", "auth"), [("GRAFT_BASELINE_GITHUB_TOKEN", "token"), ("GITHUB_APP_ID", "app")]
)
def test_missing_credentials_are_named(api, baseline, settings, setting, auth):
    setattr(settings, setting, "")
    result = baseline("--auth", auth)
    assert result.code == 2
    assert setting in result.err


def test_a_repository_that_the_token_cannot_see_is_named(api, baseline):
    result = baseline("--auth", "token", "--repo", "acme/web")
    assert result.code == 2
    assert "no repository acme/web" in result.err


def test_a_missing_permission_is_named(api, baseline):
    del api.team.permissions["contents"]
    assert "lacks read access to Contents" in baseline().err
    assert nothing_is_stored()


@pytest.mark.parametrize(
    "change", [{"enrolled_at": None}, {"state": "suspended"}, {"made_up": True}]
)
def test_a_team_that_is_not_taking_part_is_not_read(github, api, baseline, change):
    Installation.objects.update(**change)
    assert (baseline().code, baseline("--dry-run").code, github.requests) == (2, 2, [])


def test_another_repository_under_the_stored_name_is_not_measured(api, baseline):
    api.rename("acme/old")
    reviewed_pulls(api.team.repository(11, "api"), 1)
    assert baseline().code == 3
    assert nothing_is_stored()
