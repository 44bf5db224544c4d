from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from pilots.lib.database import snapshot
from pilots.models import Installation


def test_a_snapshot_sees_one_state_and_holds_up_no_writer(transactional_db):
    def write():
        Installation.objects.create(id=1, account="acme")
        connection.close()

    with snapshot(), ThreadPoolExecutor() as threads:
        assert Installation.objects.count() == 0
        threads.submit(write).result()
        assert Installation.objects.count() == 0
    assert Installation.objects.count() == 1
