"""Register the baseline and rollup jobs."""

from metrics.rollup import run_rollup_job
from pilots.jobs.kinds import JobKind, imported_late, register

register(
    JobKind(
        "baseline",
        "Measure review time",
        imported_late("metrics.review_time.baseline.run_baseline_job"),
        needs_github=True,
        lost_on_failure="This run, which a retry starts again. Earlier runs are kept.",
    )
)
register(JobKind("rollup", "Roll up daily counts", run_rollup_job, "GRAFT_METRICS_ROLLUP_CRON"))
