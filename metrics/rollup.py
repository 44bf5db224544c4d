"""Store each repository's daily counters, for the charts and the doctor."""

import csv
import heapq
import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import date, timedelta
from itertools import groupby, product
from operator import itemgetter
from tempfile import TemporaryFile

from django.db import connection, transaction
from django.db.models import Q

from metrics.counts import Counts, count_by_day
from metrics.models import DailyCounts
from pilots.lib.database import batched, snapshot
from pilots.lib.validation import Document
from pilots.lib.window import Window, parse_day, today
from pilots.models import Bot, Installation, Job, Repository

VERSION = 1
"""Raise it when a counter changes its meaning. Rows of another version are not read."""
NIGHTLY_DAYS = 7
KEPT_DAYS = 730
BATCH_ROWS = 2000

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
    kept = Window(today() - timedelta(KEPT_DAYS), today() + timedelta(1))
    # A snapshot cannot write, so its results wait in a file, which keeps memory flat.
    with TemporaryFile("w+", newline="") as spool:
        with snapshot():
            owned = Repository.objects.filter(installation__in=teams).order_by("pk")
            repositories = list(owned.values_list("pk", flat=True))
            csv.writer(spool).writerows(_rows(repositories, window, kept))
        spool.seek(0)
        # Delete rows outside `kept`: quiet days there get no empty row to overwrite an old one.
        DailyCounts.objects.filter(
            Q(day__lt=kept.since) | Q(day__gte=kept.until),
            repository__in=repositories,
            day__gte=window.since,
            day__lt=window.until,
        ).delete()
        return sum(map(_write, batched(csv.reader(spool), BATCH_ROWS)))


def _rows(
    repositories: Sequence[int], window: Window, kept: Window
) -> Iterator[tuple[int, date, str]]:
    """Yield (repository, day, JSON) in key order, so that concurrent rollups cannot deadlock."""
    days = [day for day in kept.dates() if window.since <= day < window.until]
    empty = ((key, "{}") for key in product(repositories, days))
    active = (
        (key, counts.model_dump_json(exclude_defaults=True))
        for key, counts in count_by_day(repositories, window)
    )
    # The merge is stable, so an active day's row comes before its empty one.
    merged = heapq.merge(active, empty, key=itemgetter(0))
    for (repository, day), rows in groupby(merged, itemgetter(0)):
        yield repository, day, next(rows)[1]


def _write(batch: Sequence[Sequence[str]]) -> int:
    """Upsert one batch, less the rows of repositories that were deleted since the snapshot."""
    with transaction.atomic(), connection.cursor() as cursor:
        began = time.monotonic()
        named = Repository.objects.filter(pk__in={row[0] for row in batch})
        existing = set(named.values_list("pk", flat=True))
        rows = [(int(pk), day, VERSION, text) for pk, day, text in batch if int(pk) in existing]
        cursor.executemany(_UPSERT, rows)
    _yield_to_writers(time.monotonic() - began)
    return len(rows)


def _yield_to_writers(seconds: float) -> None:
    """Pause on SQLite: waiting writers poll for the lock, so back-to-back writes starve them."""
    if connection.vendor == "sqlite":
        time.sleep(seconds)


def nightly_window(since: date | None = None, until: date | None = None) -> Window:
    """The window for a rollup. A missing end defaults to the nightly job's."""
    until = until or today()
    return Window(since or until - timedelta(NIGHTLY_DAYS), until)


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
    by_day = groupby(rows.order_by("day").values_list("day", "counts").iterator(), itemgetter(0))
    return [
        DayCounts(day=day, counts=Counts.total(Counts.model_validate(c) for _, c in parts if c))
        for day, parts in by_day
    ]


def daily_counts_of_bot(
    rows: Collection[Bot], repositories: Collection[int], window: Window
) -> list[DayCounts]:
    """One bot's counters for each active day, from raw rows: the rollup sums over all bots."""
    by_day: dict[date, Counts] = defaultdict(Counts)
    with snapshot():
        for (_, day), counts in count_by_day(repositories, window, Q(bot__in=rows)):
            by_day[day] = Counts.total([by_day[day], counts])
    return [DayCounts(day=day, counts=by_day[day]) for day in sorted(by_day)]
