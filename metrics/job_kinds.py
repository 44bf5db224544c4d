"""The background work of review times and daily counters."""

from metrics.rollup import run_rollup_job
from pilots.jobs.kinds import JobKind, register
from pilots.models import Job


def _run_baseline_job(job: Job) -> str:
    # It brings in requests and jwt, which a command that only lists the kinds does not need.
    from metrics.review_time.baseline import run_baseline_job

    return run_baseline_job(job)


register(JobKind("baseline", "Measure review time", _run_baseline_job, needs_github=True))
register(JobKind("rollup", "Roll up daily counts", run_rollup_job, "GRAFT_METRICS_ROLLUP_CRON"))
