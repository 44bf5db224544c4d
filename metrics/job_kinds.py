"""Register the baseline and rollup jobs."""

from metrics.rollup import run_rollup_job
from pilots.jobs.kinds import JobKind, register
from pilots.models import Job


def _run_baseline_job(job: Job) -> str:
    # Imported lazily: it loads requests and jwt, which would slow every command's start.
    from metrics.review_time.baseline import run_baseline_job

    return run_baseline_job(job)


register(
    JobKind(
        "baseline",
        "Measure review time",
        _run_baseline_job,
        needs_github=True,
        lost_on_failure="This run, which a retry starts again. Earlier runs are kept.",
    )
)
register(JobKind("rollup", "Roll up daily counts", run_rollup_job, "GRAFT_METRICS_ROLLUP_CRON"))
