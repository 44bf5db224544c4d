from datetime import UTC, datetime, timedelta

import pytest
from django_q.models import Schedule

from metrics.models import DailyCounts
from metrics.rollup import VERSION
from pilots.doctor.diagnosis import diagnose
from pilots.github.permissions import READ_PERMISSIONS
from pilots.jobs.schedules import set_schedules
from pilots.models import Card, Change, Delivery, Heartbeat, Installation, Job, Repository, Vote
from tests.support import rows

NOW = datetime(2026, 11, 10, 18, tzinfo=UTC)
SECOND = timedelta(seconds=1)
OTHER_TEAM, OTHER_REPOSITORY = 2, 20


def ago(**length):
    return NOW - timedelta(**length)


@pytest.fixture(autouse=True)
def healthy(db):
    rows.load(
        rows.installation(),
        rows.repository(),
        rows.change(),
        rows.reviewer(),
        rows.card(),
        rows.vote(),
        rows.spend(),
        rows.verdict(),
        rows.installation(OTHER_TEAM, "globex"),
        rows.repository(OTHER_REPOSITORY, OTHER_TEAM, "globex/web"),
    )
    team(synced_at=NOW, permissions=dict.fromkeys(READ_PERMISSIONS, "read"))
    Repository.objects.update(synced_through=NOW)
    DailyCounts.objects.create(
        repository_id=rows.REPOSITORY, day=ago(days=1), rollup_version=VERSION, counts={}
    )
    Heartbeat.objects.create(cluster="host:1", beat_at=NOW)
    set_schedules()


def team(**fields):
    Installation.objects.filter(pk=rows.TEAM).update(**fields)


def checks():
    return diagnose(Installation.objects.get(pk=rows.TEAM), NOW).checks


def troubles():
    return {check.id: check.status for check in checks() if check.status != "OK"}


def detail(id):
    return next(check.detail for check in checks() if check.id == id)


def failed_jobs(count, kind="sync", installation=rows.TEAM, at=NOW):
    for _ in range(count):
        Job.objects.create(
            installation_id=installation, kind=kind, state="failed", finished_at=at, outcome="why"
        )


def test_a_healthy_team_passes_all_ten_checks():
    assert " ".join(check.id for check in checks()) == (
        "installation repositories deliveries jobs cards feedback policy budget rollup crons"
    )
    assert troubles() == {}


def test_another_teams_troubles_are_not_this_teams():
    theirs = {"repository": OTHER_REPOSITORY}
    rows.load(
        rows.change(**theirs),
        rows.card(**theirs, status="unavailable"),
        rows.vote(**theirs),
        rows.spend(**theirs, input_tokens=10**9),
        rows.verdict(**theirs, verdict="no_policy"),
    )
    failed_jobs(11, installation=OTHER_TEAM)
    Job.objects.create(installation_id=OTHER_TEAM, due_at=ago(days=1))

    assert troubles() == {}


@pytest.mark.parametrize(
    ("fields", "status", "says"),
    [
        ({"state": "deleted"}, "FAIL", "graft pilot purge --installation 1 --confirm acme"),
        ({"state": "suspended"}, "FAIL", "unsuspend"),
        ({"purge_started_at": NOW}, "FAIL", "being purged"),
        ({"enrolled_at": None}, "WARN", "graft pilot enrol --installation 1"),
        ({"repository_selection": "all"}, "WARN", "select only"),
        ({"permissions": {"metadata": "read", "issues": "write"}}, "WARN", "Pull requests, Cont"),
    ],
)
def test_the_state_of_the_installation(fields, status, says):
    team(**fields)

    assert troubles() == {"installation": status}
    assert says in detail("installation")


def test_one_warning_does_not_hide_another():
    team(repository_selection="all", permissions={})

    assert "all repositories" in detail("installation")
    assert "Members" in detail("installation")


def test_permissions_that_github_has_not_reported_are_not_missing():
    team(permissions=None)

    assert troubles() == {}


def test_no_active_repository_fails():
    Repository.objects.filter(pk=rows.REPOSITORY).update(removed_at=NOW)

    assert troubles() == {"repositories": "FAIL"}


@pytest.mark.parametrize(
    ("synced_at", "status"),
    [
        (ago(hours=72), None),
        (ago(hours=72) - SECOND, "WARN"),
        (ago(days=7), "WARN"),
        (ago(days=7) - SECOND, "FAIL"),
        (None, "FAIL"),
    ],
)
def test_silence_from_github(synced_at, status):
    team(synced_at=synced_at)

    assert troubles().get("deliveries") == status


def test_a_delivery_stands_in_for_a_sync():
    team(synced_at=None)
    Delivery.objects.create(guid="a", installation_id=rows.TEAM, received_at=NOW)

    assert troubles() == {"feedback": "WARN"}, "it is heard from, but its data is not complete"


def test_a_made_up_team_is_not_expected_to_sync():
    team(synced_at=None, made_up=True)
    rows.load(rows.change(2), rows.card(2), rows.vote(2))

    assert troubles() == {}


@pytest.mark.parametrize(("minutes", "status"), [(60, None), (61, "WARN")])
def test_a_job_that_waits(minutes, status):
    Job.objects.create(installation_id=rows.TEAM, due_at=ago(minutes=minutes))

    assert troubles().get("deliveries") == status


def test_a_pull_request_that_stays_unread_warns():
    Change.objects.update(read_due_at=ago(minutes=61))

    assert troubles() == {"deliveries": "WARN"}


@pytest.mark.parametrize(("count", "status"), [(1, "WARN"), (10, "WARN"), (11, "FAIL")])
def test_failed_jobs(count, status):
    failed_jobs(count)
    failed_jobs(5, at=ago(hours=24) - SECOND)

    assert troubles() == {"jobs": status}


def test_failed_jobs_are_named_with_those_for_all_teams_but_not_anothers_purge():
    failed_jobs(2, "sweep")
    failed_jobs(1, "discover", installation=None)
    failed_jobs(1, "purge", installation=None)

    assert "3 jobs failed in 24 hours: sweep (2), discover (1)." in detail("jobs")
    assert "why" in detail("jobs")


def test_pull_requests_with_no_card_fail():
    Card.objects.update(created_at=ago(days=7) - SECOND)

    assert troubles() == {"cards": "FAIL"}


@pytest.mark.parametrize("change", [{"opened_at": ago(days=8)}, {"author_login": "Renovate[bot]"}])
def test_a_week_with_no_pull_request_that_counts_needs_no_card(change):
    Card.objects.all().delete()
    Change.objects.update(**change)

    assert troubles() == {}


@pytest.mark.parametrize(("good", "status"), [(4, None), (3, "WARN")])
def test_unavailable_cards(good, status):
    rows.load(rows.card(key="x", status="unavailable"))
    rows.load(*(rows.card(key=f"more{n}") for n in range(good - 1)))

    assert troubles().get("cards") == status


def test_cards_with_no_vote_warn():
    Vote.objects.update(voted_at=ago(days=7) - SECOND)

    assert troubles() == {"feedback": "WARN"}


def test_votes_whose_reviewers_are_not_synced_warn_with_the_command_to_run():
    rows.load(rows.change(2, opened_at="2026-10-30T09:00:00Z"), rows.card(2), rows.vote(2))

    assert troubles() == {"feedback": "WARN"}
    assert "2 votes in 7 days, 1 on" in detail("feedback")
    assert "graft pilot sync-reviewers --installation 1 --since 2026-10-30" in detail("feedback")


def test_a_pull_request_that_was_read_may_have_no_reviewer():
    rows.load(rows.change(2), rows.card(2), rows.vote(2))
    Change.objects.update(read_at=NOW)

    assert troubles() == {}


@pytest.mark.parametrize("verdict", ["no_policy", "policy_invalid"])
@pytest.mark.parametrize(("hour", "status"), [(11, None), (13, "WARN")])
def test_only_a_repositorys_latest_policy_verdict_counts(verdict, hour, status):
    rows.load(rows.repository(11, full_name="acme/web"))
    rows.load(rows.change(repository=11), rows.verdict(repository=11))
    rows.load(rows.verdict(verdict=verdict, evaluated_at=f"2026-11-10T{hour}:00:00Z"))

    assert troubles().get("policy") == status
    assert ("acme/api" in detail("policy")) == bool(status)


@pytest.mark.parametrize(("hour", "status"), [(12, "WARN"), (14, None)])
def test_a_policy_fault_ends_when_a_valid_file_is_seen_later(hour, status):
    rows.load(rows.verdict(verdict="policy_invalid", evaluated_at="2026-11-10T13:00:00Z"))
    Repository.objects.update(policy_valid_at=datetime(2026, 11, 10, hour, tzinfo=UTC))

    assert troubles().get("policy") == status


def test_a_team_with_no_policy_at_all_is_healthy():
    rows.load(rows.verdict(verdict="no_policy", evaluated_at="2026-11-10T13:00:00Z"))

    assert (troubles(), detail("policy")) == ({}, "The team has no policy, which is optional.")


@pytest.mark.parametrize(
    ("budget", "status"), [(1376, None), (1375, "WARN"), (1101, "WARN"), (1100, "FAIL"), (0, None)]
)
def test_1100_tokens_against_the_budget(settings, budget, status):
    settings.GRAFT_LLM_DAILY_TOKEN_BUDGET = budget

    assert troubles().get("budget") == status


def test_the_budget_is_for_one_repository_and_one_utc_day(settings):
    settings.GRAFT_LLM_DAILY_TOKEN_BUDGET = 2000
    rows.load(
        rows.spend(key="yesterday", spent_at="2026-11-10T00:30:00+01:00"),
        rows.repository(11, full_name="acme/web"),
        rows.change(repository=11),
        rows.spend(repository=11),
    )

    Repository.objects.update(synced_through=NOW)
    assert troubles() == {}


def test_the_largest_token_counts_add_up():
    rows.load(rows.spend(key="big", input_tokens=2**31 - 1, output_tokens=2**31 - 1))

    assert troubles() == {"budget": "FAIL"}


def test_no_rollup_for_yesterday_warns_with_the_command_to_run():
    DailyCounts.objects.update(day=ago(days=2))

    assert troubles() == {"rollup": "WARN"}
    assert "--installation 1 --from 2026-11-09 --to 2026-11-10" in detail("rollup")


def test_a_missing_schedule_warns_by_name():
    Schedule.objects.filter(name="rollup").delete()

    assert troubles() == {"crons": "WARN"}
    assert "rollup" in detail("crons")


def test_a_schedule_that_is_off_is_not_missing(settings):
    settings.GRAFT_METRICS_ROLLUP_CRON = None
    set_schedules()

    assert troubles() == {}


def test_silent_workers_warn():
    Heartbeat.objects.update(beat_at=ago(minutes=16))

    assert troubles() == {"crons": "WARN"}


def test_the_queries_do_not_grow_with_repositories(django_assert_max_num_queries):
    rows.load(*(rows.repository(100 + n, full_name=f"acme/{n}") for n in range(30)))
    acme = Installation.objects.get(pk=rows.TEAM)

    with django_assert_max_num_queries(26):
        diagnose(acme, NOW)
