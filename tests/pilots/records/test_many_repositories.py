import pytest
from django.db import connection

from pilots.models import Vote
from pilots.records.files import import_records
from tests.support import bulk
from tests.support.measure import cost_of_call


def test_an_imports_queries_do_not_grow_with_its_repositories(db):
    def queries(team, repositories):
        file = bulk.record_file(900, [team], repositories)
        return cost_of_call(lambda: import_records(file, "file"), repeat=1).queries

    few, many = queries(1, 2), queries(2, 100)

    assert Vote.objects.count() == 1800
    assert many <= few + 2, "SQLite inserts the repositories' own rows in several statements"


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite keeps no statistics")
def test_an_import_renews_the_statistics_of_emptied_tables(db):
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE pilots_vote")
        import_records(bulk.record_file(900, [1], 2), "file")
        cursor.execute("SELECT reltuples FROM pg_class WHERE oid = 'pilots_vote'::regclass")

        assert cursor.fetchone() == (900,)
