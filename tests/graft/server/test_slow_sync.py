"""A first sync of a slow GitHub finishes under `graft serve`, whose workers are killed if late.

Times are divided by 25: a request of 1.6 s takes 64 ms, a time-out of 10 s takes 0.4 s, and a
worker's limit of 300 s is 12 s. Graft's own work is not scaled down.
"""

from pilots.jobs.queue import start_job
from pilots.models import Job, Reviewer, Vote
from tests.support import rows
from tests.support.github.large import large_team
from tests.support.processes import eventually

SCALE = 25
NO_SCHEDULES = dict.fromkeys(["GRAFT_SYNC_CRON", "GRAFT_FEEDBACK_POLL_CRON"], "0 0 29 2 *")


def test_it_finishes_with_no_worker_killed(github, processes):
    pulls = large_team(github, 10, 100, reviewers=20)
    for heavy in pulls[5::33]:
        heavy.too_heavy = True
    github.latency, github.time_out_seconds = 1.6 / SCALE, 10 / SCALE
    github.hides_collaborators = True  # so that each role takes a request
    job = Job.objects.filter(pk=start_job("sync", rows.TEAM).pk)

    server = processes.serve(**github.env, **NO_SCHEDULES, JOB_TIMEOUT=str(300 // SCALE))
    eventually(job.exclude(finished_at=None).exists, timeout=180)

    assert "read 97 PRs, 194 votes recorded, 3 skipped" in job.get().outcome
    assert Vote.objects.count() == Reviewer.objects.filter(verified=True).count() == 194
    assert "timeout" not in server.output().lower()
    assert sum(request.path.endswith("/permission") for request in github.requests) == 194
