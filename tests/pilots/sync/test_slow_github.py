"""Jobs finish on a slow or large GitHub. Its delays move a made-up clock, so none is waited for."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from pilots.jobs.queue import start_job
from pilots.models import Change, PolicyVerdict, Reviewer, Vote
from tests.support import rows
from tests.support.github.large import large_team
from tests.support.jobs import run_due_jobs, slow_down
from tests.support.live import ago, gaps

pytestmark = pytest.mark.django_db


@pytest.fixture
def run(github, settings, monkeypatch):
    """Run a job to its end, and check that no step lasted long enough to be killed."""
    steps = slow_down(github, monkeypatch)

    def run(kind="sync", **arguments):
        github.requests.clear()
        github.time_outs = 0
        job = start_job(kind, rows.TEAM, arguments)
        run_due_jobs(skip_waits=True)
        job.refresh_from_db()
        assert max(steps) < settings.Q_CLUSTER["timeout"]
        return job

    return run


def asked(github, text):
    return sum(text in request.path + request.query for request in github.requests)


def test_a_first_sync_asks_for_each_role_once_over_many_steps(github, run):
    large_team(github, 10, 100, reviewers=20)
    github.hides_collaborators = True
    job = run()

    assert (job.state, job.result["read"], job.result["verified"]) == ("done", 100, 200)
    assert (asked(github, "/permission"), gaps()) == (200, [])
    assert asked(github, "collaborators(") == 1


def test_verifying_everyone_keeps_its_answers_between_steps(github, run):
    large_team(github, 10, 100, reviewers=20, voted_every=0)
    github.hides_collaborators = True
    run()
    assert asked(github, "/permission") == 0

    assert run("reviewers").outcome == "read 100 PRs, 200 reviewers verified, 0 skipped"
    assert asked(github, "/permission") == 200


def test_those_that_always_time_out_are_skipped_and_not_searched_for_again(github, run):
    pulls = large_team(github, 2, 100)
    for heavy in pulls[5::33]:
        heavy.too_heavy = True
    job = run()
    assert (job.result["read"], job.result["skipped"]) == (97, 3)
    assert (job.state, "acme/service0#6" in job.outcome) == ("failed", True)
    assert gaps() == ["pull_requests_unread"]

    for kind in ("sync", "sweep"):
        assert (run(kind).result["skipped"], github.time_outs) == (3, 6)

    for heavy in pulls:
        heavy.too_heavy = False
    run()
    assert (gaps(), Change.objects.filter(timed_out=True).count()) == ([], 0)


def test_a_size_that_worked_is_kept_for_the_next_job_and_grows_back(github, run):
    large_team(github, 2, 60)
    github.most_at_once = 15
    run()
    assert github.time_outs

    run("sweep")
    assert github.time_outs == 0

    github.most_at_once, before = 100, len(github.requests)
    for _ in range(4):
        run("sweep")
    assert len(github.requests) < before


def test_a_batch_that_outlasts_a_step_is_halved(github, run):
    for pull in large_team(github, 1, 20):
        pull.labels += [f"label{n}" for n in range(30)]
    github.page_size = 2  # so that each takes 14 more requests

    assert (run().result["read"], Vote.objects.count(), gaps()) == (20, 40, [])


def test_one_that_outlasts_a_step_alone_is_a_gap_and_spares_the_rest(github, run):
    large_team(github, 1, 3)[1].labels += [f"label{n}" for n in range(40)]
    github.page_size, github.latency = 2, 15
    job = run()

    assert (job.state, job.result["read"], job.result["skipped"]) == ("failed", 2, 1)
    assert gaps() == ["pull_requests_unread"]


def test_repositories_that_always_time_out_spare_the_rest(github, run):
    large_team(github, 20, 20)
    heavy = {"service1", "service7", "service13"}
    github.fail(
        lambda request: github.time_out(),
        when=lambda request: heavy & set(request.variables.values()),
        times=9999,
    )
    job = run()

    assert (job.state, "could not read 3 repositories" in job.outcome) == ("failed", True)
    assert Change.objects.exclude(updated_at=None).count() == 17


def test_a_job_that_can_get_nowhere_fails_and_does_not_loop(github, run):
    large_team(github, 30, 0)
    github.page_size, github.latency = 1, 15
    job = run()

    assert (job.state, "too slowly" in job.outcome) == ("failed", True)


def test_repositories_share_their_requests(github, run):
    pulls = large_team(github, 100, 100, voted_every=0, merged_every=1)
    github.latency = 0
    run()
    assert (PolicyVerdict.objects.count(), Reviewer.objects.count()) == (100, 200)
    assert len(github.requests) == 2 + 4 + 5 + 6 + 1, "team, listing, reading, policy, threads"

    pulls[70].push("More", at=ago(minutes=5))
    assert (run().result["read"], asked(github, "UPDATED_AT")) == (1, 2)


def test_the_queries_of_a_sync_with_nothing_new_do_not_grow_with_each_repository(github, run):
    large_team(github, 50, 50, voted_every=0)
    github.latency, queries = 0, []
    run()
    for count in (50, 2):
        github.repositories = dict(list(github.repositories.items())[:count])
        run()
        with CaptureQueriesContext(connection) as captured:
            assert run().result["repositories"] == count
        queries.append(len(captured))

    assert queries[0] == queries[1]
