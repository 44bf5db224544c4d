"""Register the jobs that read GitHub, and the purge."""

from django.utils.module_loading import import_string

from pilots.jobs.kinds import JobKind, register
from pilots.models import Job
from pilots.purge.job import PURGE

register(PURGE)


def _reading(name: str, label: str, cron: str | None = None, *, per_team: bool = True) -> None:
    def run(job: Job) -> str:
        # Imported late: it loads requests and jwt, which slow every command's start.
        outcome: str = import_string(f"pilots.sync.jobs.{name}")(job)
        return outcome

    register(
        JobKind(
            name,
            label,
            run,
            cron,
            needs_github=True,
            per_team=per_team,
            notices_unsuspension=name == "sync",
            lost_on_failure="Nothing. What it read is kept, and a verdict waits for the rest.",
        )
    )


def _run_live_job(job: Job) -> str:
    from pilots.doctor.live import run_live_job  # imported late, for the same reason

    return run_live_job(job)


register(
    JobKind(
        "live",
        "Test GitHub",
        _run_live_job,
        needs_github=True,
        lost_on_failure="Nothing. The test stores no data.",
    )
)
_reading("discover", "List the App's installations", "GRAFT_SYNC_CRON", per_team=False)
_reading("sync", "Sync with GitHub", "GRAFT_SYNC_CRON")
_reading("read", "Read changed pull requests")
_reading("sweep", "Poll reactions", "GRAFT_FEEDBACK_POLL_CRON")
_reading("reviewers", "Verify reviewers")
