"""Store each repository's daily counters, for the charts and the doctor."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from itertools import product

from django.db import connection, transaction

from metrics.counts import Counts, count_by_day
from metrics.models import DailyCounts
from pilots.lib.database import snapshot
from pilots.lib.validation import Document
from pilots.lib.window import Window, parse_day, today
from pilots.models import Installation, Job, Repository

VERSION = 1
"""Raise it when a counter changes its meaning. Rows of another version are not read."""
NIGHTLY_DAYS = 7
KEPT_DAYS = 730

# `bulk_create` would send SQLite a statement for each 250 rows. Both databases take this one.
_UPSERT = f"""
    INSERT INTO {DailyCounts._meta.db_table} (repository_id, day, rollup_version, counts)
    VALUES (%s, %s, %s, %s)
    ON CONFLICT (repository_id, day)
    DO UPDATE SET rollup_version = excluded.rollup_version, counts = excluded.counts
"""


class DayCounts(Document):
    day: date
    counts: Counts


def roll_up(teams: Sequence[Installation], window: Window) -> int:
    """Recount these days, and return the number of rows written. Idempotent.

    A quiet day gets an empty row, to distinguish it from a day never counted. Empty rows are
    written only for the last `KEPT_DAYS`, which bounds the work for any range.
    """
    with snapshot():
        owned = Repository.objects.filter(installation__in=teams)
        repositories = list(owned.values_list("pk", flat=True))
        found = count_by_day(repositories, window)
    kept = Window(today() - timedelta(KEPT_DAYS), today() + timedelta(1))
    days = [day for day in kept.dates() if window.since <= day < window.until]
    stored = dict.fromkeys(product(repositories, days), "{}") | {
        key: counts.model_dump_json(exclude_defaults=True) for key, counts in found.items()
    }
    # Write in key order, so that concurrent rollups cannot deadlock.
    rows = [(pk, day.isoformat(), VERSION, text) for (pk, day), text in sorted(stored.items())]
    with transaction.atomic(), connection.cursor() as cursor:
        DailyCounts.objects.filter(
            repository__in=repositories, day__gte=window.since, day__lt=window.until
        ).exclude(day__gte=kept.since, day__lt=kept.until).delete()
        cursor.executemany(_UPSERT, rows)
    return len(rows)


def nightly_window() -> Window:
    return Window(today() - timedelta(NIGHTLY_DAYS), today())


def prune(teams: Sequence[Installation]) -> int:
    expired = DailyCounts.objects.filter(day__lt=today() - timedelta(KEPT_DAYS))
    return expired.filter(repository__installation__in=teams).delete()[0]


def run_rollup_job(job: Job) -> str:
    """Count the job's team, or all, from `since` to `until`, or else the last 7 whole days."""
    enrolled = Installation.objects.enrolled()
    teams = list(enrolled.filter(pk=job.installation_id) if job.installation_id else enrolled)
    window = nightly_window()
    if job.arguments:
        window = Window(parse_day(job.arguments["since"]), parse_day(job.arguments["until"]))
    job.result = {"rows": roll_up(teams, window), "pruned": prune(teams)}
    return f"counted {window.days:,} days from {window.since}"


def daily_counts(teams: Sequence[Installation], window: Window) -> list[DayCounts]:
    """The teams' counters for each day that has been rolled up, oldest first."""
    rows = DailyCounts.objects.filter(
        repository__installation__in=teams,
        day__gte=window.since,
        day__lt=window.until,
        rollup_version=VERSION,
    )
    by_day: dict[date, list[Counts]] = defaultdict(list)
    for day, counts in rows.order_by("day").values_list("day", "counts").iterator():
        by_day[day] += [Counts.model_validate(counts)] if counts else []
    return [DayCounts(day=day, counts=Counts.total(parts)) for day, parts in by_day.items()]
