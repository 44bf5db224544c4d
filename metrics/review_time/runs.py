"""The life of a stored run."""

from datetime import datetime

from metrics.models import ReviewTimePR, ReviewTimeRun
from metrics.review_time.aggregates import aggregate


def finish_run(run: ReviewTimeRun, at: datetime) -> None:
    """Work out the run's figures. This one write is what lets reports use it."""
    aggregates = aggregate(ReviewTimePR.objects.filter(run=run).timings())
    run.aggregates = aggregates.model_dump(mode="json")
    run.merged = aggregates.all.merged
    run.cursor = ""
    run.finished_at = at
    run.save(update_fields=["aggregates", "merged", "cursor", "requests", "finished_at"])
