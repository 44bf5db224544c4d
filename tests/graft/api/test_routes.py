"""Each route does what its command does."""

from datetime import timedelta

import pytest
from django.utils import timezone

from incidents.models import Incident
from pilots.models import Change, Installation, Job, Repository, Reviewer
from tests.support import rows
from tests.support.api import DAYS, Caller, add_team, error, share
from tests.support.github.protocol import Reply
from tests.support.github.server import primary_limit
from tests.support.jobs import run_due_jobs
from tests.support.review_times import reviewed_pulls


def finished(caller, response):
    """The job of a 202, as polling shows it once it has run."""
    assert (response.status_code, response.json()["state"]) == (202, "queued"), response.text
    assert response["Location"] == response.json()["url"]
    run_due_jobs()
    return caller.get(response["Location"]).json()


def listed(caller, path, key="id", **filters):
    return [item[key] for item in caller.get(path, **filters).json()["items"]]


def test_installations_and_repositories_are_filtered(acme, operator):
    Installation.objects.create(id=3, account="Stranger", state="suspended")
    Repository.objects.create(
        id=11, installation_id=1, full_name="acme/old", removed_at=timezone.now()
    )
    assert listed(operator, "/installations", enrolled=True) == [1]
    for filters in ({"enrolled": False}, {"account": "stranger"}, {"state": "suspended"}):
        assert listed(operator, "/installations", **filters) == [3]
    assert listed(operator, "/repositories", removed=False) == [10]
    assert listed(operator, "/repositories", fullName="ACME/old") == [11]
    assert operator.get("/repositories/11").json()["installation"] == 1


def test_enrolling_looks_the_team_up_and_starts_its_sync(github, operator):
    github.team()
    assert error(operator.post("/installations/5/enrol")) == (404, "the App has no installation 5")
    team = operator.post("/installations/1/enrol").json()
    assert (team["account"], bool(team["enrolledAt"])) == ("acme", True)
    assert listed(operator, "/jobs", "installation", kind="sync", state="queued") == [1]
    assert listed(operator, "/jobs", state="done") == []


def test_github_is_read_by_jobs(github, operator):
    repository = github.team().repository()
    reviewed_pulls(repository, 2, "2025-01-06T09:00:00Z")
    assert finished(operator, operator.post("/discover"))["outcome"] == "found 1 installation"
    status, message = error(operator.post("/installations/1/sync"))
    assert (status, "is not enrolled" in message) == (422, True)
    operator.post("/installations/1/enrol")
    run_due_jobs()
    assert not Change.objects.exists()

    since = {"since": "2025-01-01"}
    for work, body in [("sync", since), ("sync-reviewers", since), ("sweep-feedback", None)]:
        job = finished(operator, operator.post(f"/installations/1/{work}", body))
        assert job["state"] == "done", job
    assert Reviewer.objects.filter(verified=True).count() == 2


def test_githubs_failures_are_told_apart(github, operator):
    github.team()
    github.fail(primary_limit(600))
    limited = operator.post("/installations/1/enrol")
    assert (limited.status_code, int(limited["Retry-After"]) > 60) == (429, True)
    github.fail(Reply(500), times=99)
    assert operator.post("/installations/1/enrol").json()["error"]["code"] == "github_failed"


def test_the_doctor_says_what_the_command_says(acme, operator, graft):
    command = graft("graft_pilot_doctor", "--installation", 1, "--json").json()
    assert operator.get("/installations/1/doctor").json() == command


def test_an_allow_list_is_stored_by_parts_and_matches_its_report(acme, operator):
    add_team(2)
    path = "/allow-lists/Staff%2F2026"
    operator.send("PUT", path, {"installation": [1, 2], "text": "ann:7\r\n# note\n8\n"})
    own = Caller("write", team=2).send("PUT", path, {"installation": [2], "text": "zoe:9"}).json()
    whole = operator.get(path).json()
    report = operator.get("/gate/report", installation=[1, 2], allowList="staff/2026", **DAYS)

    assert (own["name"], own["installations"], own["text"]) == ("staff/2026", [2], "zoe:9\n")
    assert (whole["name"], whole["text"]) == ("Staff/2026", "ann:7\n8\nzoe:9\n")
    parts = [{"installation": 1, "count": 2}, {"installation": 2, "count": 1}]
    for part in parts:
        part["sha256"] = operator.get(path, installation=part["installation"]).json()["sha256"]
    assert report.json()["allowList"] == {"count": 3, "sha256": whole["sha256"], "parts": parts}
    assert operator.get(path, installation=1).json()["count"] == 2
    assert operator.get("/allow-lists", installation=2).json()["items"] == [
        {"name": "globex", "count": 1},
        {"name": "Staff/2026", "count": 1},
    ]


def test_an_allow_lists_mistakes_are_given_by_line(acme, operator):
    response = operator.send("PUT", "/allow-lists/acme", {"installation": [1], "text": "?\n7\n!"})
    assert [fault["where"] for fault in response.json()["error"]["problems"]] == [
        "line 1",
        "line 3",
    ]
    assert operator.get("/allow-lists/acme").json()["text"] == "friend1:901\n"


def test_logins_are_resolved_on_github(acme, operator, github):
    def resolve(text):
        return operator.post("/installations/1/resolve-logins", {"text": text})

    github.team()
    github.user("ann", id=7)
    assert resolve("@ann # lead\n8\n").json() == {"text": "ann:7 # lead\n8\n", "lookedUp": 1}
    assert error(resolve("8\nnobody"))[0] == 409
    assert error(resolve("ann\n" * 101)) == (
        422,
        "text has over 100 logins to look up: send them in parts",
    )


def test_an_incident_is_added_listed_linked_and_removed(acme, operator, graft):
    defect = {"repository": "ACME/api", "culpritPr": 8, "occurredAt": "2026-11-20T10:00:00.123456Z"}
    added = operator.post("/incidents", defect)
    again = operator.post("/incidents", defect | {"severity": 2})
    new = added.json()["id"]
    assert (added.status_code, again.status_code, again.json()["id"]) == (201, 200, new)
    command = graft("graft_incident_list", "--installation", 1, "--json").json()
    assert operator.get("/incidents").json()["items"] == command
    for filters in ({"severity": 2}, {"unlinked": False}, {"since": "2026-11-20"}):
        assert listed(operator, "/incidents", **filters) == [new]
    assert listed(operator, "/incidents", until="2026-11-20") == [acme.incident]

    path = f"/incidents/{acme.incident}"
    assert operator.send("PATCH", path, {"culpritPr": 1}).json()["culpritPr"] == 1
    assert operator.send("DELETE", path).status_code == 204
    assert operator.get(path).status_code == 404
    assert Incident.objects.counted().count() == 1


def test_a_baseline_run_counts_the_teams_working_hours(acme, operator, github, graft):
    reviewed_pulls(github.team().repository(), 5, "2026-11-02T09:00:00Z", apart=timedelta(days=1))
    path = "/installations/1/working-hours"
    hours = operator.send("PUT", path, {"schedule": "mon-fri 10-18 utc"}).json()
    assert hours == {"schedule": "Mon-Fri 10:00-18:00 UTC", "runsUnderOtherHours": 1}

    plan = {"repository": "acme/api", "period": "shadow", **DAYS}
    job = finished(operator, operator.post("/baseline-runs", plan))
    [summary] = operator.get("/baseline-runs", period="shadow").json()["items"]
    run = operator.get(summary["url"]).json()
    assert (job["state"], job["result"]["run"]) == ("done", summary["id"])
    assert run["aggregates"]["all"]["minutesToFirstApproval"]["median"] == 120
    assert run["aggregates"]["all"]["workingMinutesToFirstApproval"]["median"] == 60
    days = ["--from", DAYS["since"], "--to", DAYS["until"]]
    command = graft("graft_baseline", "--repo", "acme/api", *days, "--dry-run", "--json").json()
    assert (run["aggregates"], run["prs"]) == (command["aggregates"], command["prs"])

    assert operator.send("PUT", path, {"schedule": "always"}).status_code == 422
    assert operator.send("DELETE", path).status_code == 204
    assert operator.get(path).json()["schedule"] is None


def test_a_rollup_fills_the_daily_metrics(acme, operator):
    def opened(**filters):
        days = operator.get("/metrics/daily", since="2026-11-02", until="2026-11-03", **filters)
        return [(day["day"], day["counts"]["prsOpened"]) for day in days.json()["items"]]

    add_team(2)
    rows.load(rows.change(99, opened_at="2026-11-02T09:00:00Z"))
    assert finished(operator, operator.post("/installations/1/rollup", DAYS))["state"] == "done"
    assert opened(installation=1) == [("2026-11-02", 2)]
    assert opened() == [("2026-11-02", 3)]


def test_asking_twice_joins_the_job_that_is_queued(acme, operator):
    first, second = (operator.post("/installations/1/rollup").json() for _ in range(2))
    assert first == second


def test_a_policy_is_checked(operator):
    checked = operator.post("/policy/check", {"text": "version: 1\nrule: []"}).json()
    problem = {"where": "line 2", "message": "unknown key rule"}
    assert checked == {"valid": False, "rules": None, "problems": [problem]}
    assert error(operator.post("/policy/check", {"text": "#" * 40_000}))[0] == 422


def test_an_export_is_the_commands(acme, operator, graft):
    sent = b"".join(operator.get("/installations/1/export").streaming_content)
    assert sent.decode() == graft("graft_export", "--installation", 1).out


@pytest.mark.parametrize(
    "body",
    [
        {"confirm": "globex", "evenIfActive": True},
        {"confirm": "globex", "dryRun": True},
        {"confirm": "acme"},
    ],
)
def test_a_purge_has_the_commands_refusals(acme, operator, body):
    status, message = error(operator.post("/installations/1/purge", body))
    assert (status, message.startswith("purge refused")) == (409, True)
    assert not Installation.objects.get().purge_started_at
    assert not Job.objects.filter(kind="purge").exists()


def test_a_purge_takes_what_its_dry_run_counted(acme, operator):
    add_team(2)
    share()
    tied = Caller("read", team=1)
    purge = {"confirm": "acme", "evenIfActive": True}
    preview = operator.post("/installations/1/purge", purge | {"dryRun": True}).json()
    assert (preview["purgedAt"], tied.get("/jobs").status_code) == (None, 200)

    started = operator.post("/installations/1/purge", purge)
    assert tied.get("/jobs").status_code == 401
    receipt = finished(operator, started)["result"]
    assert receipt["counts"] == preview["counts"]
    assert operator.get("/purges", installation=1).json()["items"] == [receipt]
    assert listed(operator, "/installations") == [2]
