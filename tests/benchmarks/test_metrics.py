"""The rollup's queries, and the side metrics against a bare read of their rows."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import timedelta
from math import ceil

import pytest
from django.db import connection
from django.utils import timezone

from metrics.models import DailyCounts
from metrics.rollup import BATCH_ROWS, KEPT_DAYS, NIGHTLY_DAYS, roll_up
from metrics.side_metrics import side_metrics
from pilots.lib.database import snapshot
from pilots.lib.window import Window, midnight, today
from pilots.models import Card, Change, Display, Installation, PolicyVerdict, Repository, Spend
from tests.support import bulk, rows
from tests.support.measure import cost_of_call, cost_of_command, scaled

pytestmark = pytest.mark.django_db(transaction=True)

MOST_BARE_READS = 1.5
QUERIES_PER_BATCH = 3


def test_the_rollups_queries_grow_only_by_its_batches(figures):
    def cost(window):
        teams = list(Installation.objects.all())
        found = cost_of_call(lambda: roll_up(teams, window))
        size = (
            f"{window.days} days, {Repository.objects.count()} repositories, "
            f"{Change.objects.count():,} pull requests"
        )
        figures(
            "the rollup",
            size,
            found,
            f"the same reads, and a transaction for each {BATCH_ROWS:,} rows",
        )
        return found

    bulk.fill(scaled(300_000))
    week = cost(Window(bulk.WINDOW.until - timedelta(NIGHTLY_DAYS), bulk.WINDOW.until))
    rows.load(*(rows.repository(pk, full_name=f"team1/more{pk}") for pk in range(1, 181)))
    everything = cost(Window(min(bulk.WINDOW.since, today() - timedelta(KEPT_DAYS)), today()))

    batches = ceil(DailyCounts.objects.count() / BATCH_ROWS)
    assert everything.queries <= week.queries + QUERIES_PER_BATCH * (batches - 1)


def test_a_long_rollup_has_flat_memory_and_blocks_no_writer(figures, processes):
    def roll_up_beside_a_writer(repositories):
        since = today() - timedelta(KEPT_DAYS)
        for pk in repositories:
            rows.load(rows.repository(pk, full_name=f"acme/repo{pk}"))
            Change.objects.bulk_create(
                Change(repository_id=pk, number=day + 1, opened_at=midnight(since + timedelta(day)))
                for day in range(pk % 3, KEPT_DAYS, 3)
            )
        waits = []
        with ThreadPoolExecutor() as pool:
            rollup = pool.submit(
                cost_of_command, "metrics", "rollup", "--from", since, env=processes.env
            )
            while not wait([rollup], timeout=0.05).done:
                start = time.perf_counter()
                Repository.objects.filter(pk=1).update(synced_through=timezone.now())
                waits.append(time.perf_counter() - start)
        size = f"{KEPT_DAYS} days, {Repository.objects.count()} repositories"
        note = f"a writer waited {max(waits):.2f} s at most; under 1 s, in flat memory"
        figures("graft metrics rollup", size, rollup.result(), note)
        assert DailyCounts.objects.count() == KEPT_DAYS * Repository.objects.count()
        assert max(waits) < 1
        return rollup.result()

    rows.load(rows.installation())
    small = roll_up_beside_a_writer(range(1, scaled(70) + 1))
    large = roll_up_beside_a_writer(range(scaled(70) + 1, scaled(700) + 1))
    assert large.megabytes < 1.25 * small.megabytes


@pytest.mark.parametrize("votes", [scaled(100_000), scaled(1_000_000)])
def test_the_side_metrics(figures, votes):
    @snapshot()
    def read_rows():
        for model in (Change, Card, Display, Spend, PolicyVerdict):
            with connection.chunked_cursor() as cursor:
                cursor.execute(f"SELECT * FROM {model._meta.db_table}")
                while cursor.fetchmany(5000):
                    pass

    bulk.fill(votes)
    repositories = rows.repository_ids()

    bare = cost_of_call(read_rows)
    cost = cost_of_call(lambda: side_metrics(repositories, bulk.WINDOW))

    times = cost.seconds / bare.seconds
    note = f"{times:.1f} bare reads of their rows; at most {MOST_BARE_READS}"
    figures("side metrics in the report", f"{Change.objects.count():,} pull requests", cost, note)
    assert times <= MOST_BARE_READS
