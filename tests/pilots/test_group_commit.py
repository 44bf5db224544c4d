from concurrent.futures import ThreadPoolExecutor
from threading import get_ident

import pytest
from django.db import connection

from pilots import group_commit
from pilots.models import PurgeReceipt
from tests.support.processes import eventually

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite needs it"),
]


def write_together(fail_at=None):
    """Three threads each store a row. Gives their futures, and the thread of each attempt."""
    threads = []

    def request(number):
        def write():
            threads.append(get_ident())
            if len(threads) == fail_at:
                raise OSError("the disk is full")
            PurgeReceipt.objects.create(installation_id=number, counts={})
            return number == 1

        try:
            return group_commit.commit_with_others(write)
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool, group_commit._turn:
        futures = [pool.submit(request, number) for number in range(3)]
        eventually(lambda: len(group_commit._waiting) == 3)
    return futures, threads


def test_writes_that_wait_are_done_in_one_turn_and_each_gets_its_own_result():
    futures, threads = write_together()

    assert [future.result() for future in futures] == [False, True, False]
    assert (PurgeReceipt.objects.count(), len(set(threads))) == (3, 1)


def test_after_a_failure_exactly_those_that_return_are_stored():
    futures, _ = write_together(fail_at=3)
    returned = [number for number, future in enumerate(futures) if not future.exception()]

    assert len(returned) == 2
    assert sorted(PurgeReceipt.objects.values_list("installation_id", flat=True)) == returned
