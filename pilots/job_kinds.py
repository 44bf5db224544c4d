"""Register the jobs that read GitHub, and the purge."""

from pilots.jobs.kinds import JobKind, imported_late, register
from pilots.purge.job import PURGE

register(PURGE)


def _reading(name: str, label: str, cron: str | None = None, *, per_team: bool = True) -> None:
    register(
        JobKind(
            name,
            label,
            imported_late(f"pilots.sync.jobs.{name}"),
            cron,
            needs_github=True,
            per_team=per_team,
            notices_unsuspension=name == "sync",
            lost_on_failure="Nothing. What it read is kept, and a verdict waits for the rest.",
        )
    )


register(
    JobKind(
        "live",
        "Test GitHub",
        imported_late("pilots.doctor.live.run_live_job"),
        needs_github=True,
        lost_on_failure="Nothing. The test stores no data.",
    )
)
_reading("discover", "List the App's installations", "GRAFT_SYNC_CRON", per_team=False)
_reading("sync", "Sync with GitHub", "GRAFT_SYNC_CRON")
_reading("read", "Read changed pull requests")
_reading("sweep", "Poll reactions", "GRAFT_FEEDBACK_POLL_CRON")
_reading("reviewers", "Verify reviewers")
