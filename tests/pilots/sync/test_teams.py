import pytest

from pilots.models import Change, Installation, Job, PurgeReceipt, Repository
from tests.support import rows
from tests.support.jobs import run_due_jobs
from tests.support.live import ago, stored_votes

pytestmark = pytest.mark.django_db


def test_a_stranger_is_listed_and_nothing_of_theirs_is_read_until_enrolled(github, graft):
    github.team().repository().pull(1, at=ago(hours=1))

    assert "installation 1 (acme) is not enrolled" in graft("graft_pilot_sync").out
    refused = graft("graft_pilot_sync", "--installation", 1)
    assert (refused.code, "graft pilot enrol" in refused.err) == (2, True)
    assert {request.path for request in github.requests} == {"/app/installations"}

    assert graft("graft_pilot_enrol", "--installation", 1).out == "enrolled installation 1 (acme)\n"
    run_due_jobs()
    assert Change.objects.get().author_login == "author"


def test_enrolling_what_the_app_does_not_have_fails(github, graft):
    result = graft("graft_pilot_enrol", "--installation", 9)

    assert (result.code, result.err) == (2, "Error: the App has no installation 9\n")


def test_a_purged_team_comes_back_only_by_its_id(github, graft):
    github.team()
    PurgeReceipt.objects.create(installation_id=1, counts={})
    graft("graft_pilot_sync")
    assert not Installation.objects.exists()

    graft("graft_pilot_enrol", "--installation", 1)
    assert Installation.objects.live().count() == 1


def test_it_notices_renamed_suspended_and_uninstalled_teams(github, graft):
    rows.load(*(rows.installation(n) for n in (1, 2, 3)), rows.installation(4, made_up=True))
    github.team(1, {"slug": "big-co"})
    github.team(2).suspended = True

    assert graft("graft_pilot_sync").code == 0
    assert list(Installation.objects.order_by("pk").values_list("account", "state")) == [
        ("big-co", "active"),
        ("acme", "suspended"),
        ("acme", "deleted"),
        ("acme", "active"),
    ]
    assert not Job.objects.exists()


def test_a_team_that_fails_does_not_stop_the_others(github, graft):
    rows.load(rows.installation(1), rows.installation(2, "globex"))
    github.team(1, permissions=["metadata", "pull_requests", "issues"]).repository()
    github.team(2, "globex").repository(20).pull(1, at=ago(hours=1))
    result = graft("graft_pilot_sync")

    assert result.code == 2
    assert result.err.startswith("Error: installation 1: the App lacks read access to Contents")
    assert result.out == (
        "installation 2: listed 1 repository, read 1 PRs, 0 votes recorded, 0 skipped\n"
    )


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_a_repository_that_moves_is_one_row_with_its_history(github, api, card, ann, sync, order):
    card.react(ann, "+1", ago(hours=8))
    sync()
    rows.load(rows.installation(2, "globex"))
    api.rename("globex/service", github.team(2, "globex"))
    for team in order:
        sync(team)

    moved = Repository.objects.get()
    assert (moved.installation_id, moved.full_name, moved.removed_at) == (2, "globex/service", None)
    assert Repository.objects.by_name("acme/api") == moved
    assert len(stored_votes()) == 1


def test_a_removed_repository_keeps_its_data_and_catches_up_when_it_is_back(
    github, api, card, sync, sweep
):
    sync()
    del github.repositories[10]
    sync()
    assert Repository.objects.get().removed_at
    assert sweep().skipped == 0

    api.pull(2, at=ago(minutes=1))
    github.repositories[10] = api
    sync()
    assert Change.objects.filter(repository__removed_at=None).count() == 2
