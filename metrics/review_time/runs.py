"""Store a run: begin it, add a page at a time, and finish it in one write."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from metrics.models import ReviewTimePR, ReviewTimeRun, WorkingHours
from metrics.review_time.aggregates import aggregate
from metrics.review_time.plan import BaselinePlan
from metrics.review_time.schedule import Schedule
from metrics.review_time.timing import Timing
from pilots.lib.errors import Aborted, NotFound, UsageError
from pilots.models import Repository

ABANDONED_AFTER = timedelta(days=7)


def team_schedule(installation_id: int) -> Schedule | None:
    hours = WorkingHours.objects.filter(installation=installation_id).first()
    return hours.schedule if hours else None


def begin_run(repository: Repository, plan: BaselinePlan, key: str) -> ReviewTimeRun:
    """Get or create the run with this key. It keeps the working hours that it began with."""
    runs = ReviewTimeRun.objects.filter(repository=repository)
    # Delete unfinished runs that a killed process left behind.
    runs.filter(finished_at=None, started_at__lt=timezone.now() - ABANDONED_AFTER).delete()
    details = {
        "period": plan.period,
        "since": plan.window.since,
        "until": plan.window.until,
        "base": plan.base,
        "schedule": str(team_schedule(repository.installation_id) or ""),
    }
    return runs.get_or_create(repository=repository, key=key, defaults=details)[0]


@transaction.atomic
def add_page(run: ReviewTimeRun, timings: Sequence[Timing], next_cursor: str | None) -> None:
    """Store a page and the next cursor together. The last page finishes the run, if not empty."""
    prs = [ReviewTimePR(run=run, **timing._asdict()) for timing in timings]
    ReviewTimePR.objects.bulk_create(prs, ignore_conflicts=True)
    if next_cursor:
        run.cursor = next_cursor
        run.save(update_fields=["cursor", "requests", "skipped"])
    elif run.prs.exists():
        finish_run(run, timezone.now())
    elif run.skipped:
        raise Aborted(
            f"GitHub could not return any of the period's pull requests ({run.skipped:,} listed), "
            "so nothing was stored: try again later"
        )
    else:
        against = f" against {run.base}" if run.base else ""
        raise UsageError(
            f"{run.repository} has no pull request opened{against} from {run.since} to before "
            f"{run.until}, so nothing was stored: check the dates"
        )


def finish_run(run: ReviewTimeRun, at: datetime) -> None:
    """Compute the aggregates and mark the run finished, which makes it visible to reports."""
    aggregates = aggregate(ReviewTimePR.objects.filter(run=run).timings())
    run.aggregates = aggregates.model_dump(mode="json")
    run.merged = aggregates.all.merged
    run.cursor = ""
    run.finished_at = at
    run.save(update_fields=["aggregates", "merged", "cursor", "requests", "skipped", "finished_at"])


def abandon_run(run: ReviewTimeRun) -> None:
    ReviewTimeRun.objects.filter(pk=run.pk, finished_at=None).delete()


def delete_run(run_id: int) -> None:
    """Delete a finished run. Saved reports keep their figures, and its incidents stay."""
    if not ReviewTimeRun.objects.finished().filter(pk=run_id).delete()[0]:
        raise NotFound(f"unknown baseline run {run_id}")
