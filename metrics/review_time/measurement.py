"""The JSON document of a run, whether stored or dry."""

from collections.abc import Sequence
from datetime import date
from operator import attrgetter
from typing import Any

from pydantic import field_serializer
from pydantic.alias_generators import to_camel

from metrics.models import ReviewTimePR, ReviewTimeRun
from metrics.models.review_time import Period
from metrics.review_time.aggregates import Aggregates, aggregate
from metrics.review_time.plan import BaselinePlan
from metrics.review_time.schedule import Schedule
from metrics.review_time.timing import Timing
from pilots.lib.validation import Document


class Measurement(Document):
    run: int | None
    """The stored run's id. A dry run has none."""
    repository: str
    period: Period
    since: date
    until: date
    base: str | None
    working_hours: str | None
    requests: int
    skipped: int
    """Pull requests that GitHub listed but could not return. They are in no figure."""
    aggregates: Aggregates
    prs: list[Timing]

    @field_serializer("prs")
    def _as_objects(self, prs: list[Timing]) -> list[dict[str, Any]]:
        return [
            {
                to_camel(key): round(value, 1) if isinstance(value, float) else value
                for key, value in pr._asdict().items()
            }
            for pr in prs
        ]


def of_stored_run(run: ReviewTimeRun) -> Measurement:
    """Build the document of a stored run, which must be finished."""
    return Measurement.from_row(
        run,
        run=run.pk,
        repository=run.repository.full_name,
        base=run.base or None,
        working_hours=run.schedule or None,
        prs=ReviewTimePR.objects.filter(run=run).order_by("number").timings(),
    )


def of_dry_run(
    full_name: str,
    plan: BaselinePlan,
    schedule: Schedule | None,
    timings: Sequence[Timing],
    skipped: int,
    requests: int,
) -> Measurement:
    return Measurement(
        run=None,
        repository=full_name,
        period=plan.period,
        since=plan.window.since,
        until=plan.window.until,
        base=plan.base or None,
        working_hours=str(schedule) if schedule else None,
        requests=requests,
        skipped=skipped,
        aggregates=aggregate(timings),
        prs=sorted(timings, key=attrgetter("number")),
    )
