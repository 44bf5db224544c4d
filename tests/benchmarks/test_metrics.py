"""The rollup's queries, and the side metrics against a bare read of their rows."""

from datetime import timedelta

import pytest
from django.db import connection

from metrics.rollup import KEPT_DAYS, NIGHTLY_DAYS, roll_up
from metrics.side import side_metrics
from pilots.lib.database import snapshot
from pilots.lib.window import Window, today
from pilots.models import Card, Change, Display, Installation, PolicyVerdict, Repository, Spend
from tests.support import bulk, rows
from tests.support.measure import cost_of_call, scaled

pytestmark = pytest.mark.django_db(transaction=True)

MOST_BARE_READS = 1.5


def test_the_rollups_queries_do_not_grow(figures):
    def cost(window):
        teams = list(Installation.objects.all())
        found = cost_of_call(lambda: roll_up(teams, window))
        size = (
            f"{window.days} days, {Repository.objects.count()} repositories, "
            f"{Change.objects.count():,} pull requests"
        )
        figures("the rollup", size, found, "the same queries at any size")
        return found

    bulk.fill(scaled(300_000))
    week = cost(Window(bulk.WINDOW.until - timedelta(NIGHTLY_DAYS), bulk.WINDOW.until))
    rows.load(*(rows.repository(pk, full_name=f"team1/more{pk}") for pk in range(1, 181)))
    everything = cost(Window(min(bulk.WINDOW.since, today() - timedelta(KEPT_DAYS)), today()))

    assert everything.queries == week.queries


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
    teams = list(Installation.objects.all())

    bare = cost_of_call(read_rows)
    cost = cost_of_call(lambda: side_metrics(teams, bulk.WINDOW))

    times = cost.seconds / bare.seconds
    note = f"{times:.1f} bare reads of their rows; at most {MOST_BARE_READS}"
    figures("side metrics in the report", f"{Change.objects.count():,} pull requests", cost, note)
    assert times <= MOST_BARE_READS
