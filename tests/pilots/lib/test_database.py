from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from pilots.lib.database import snapshot
from pilots.models import Card, Installation
from pilots.models.changes import in_repositories


def test_a_snapshot_sees_one_state_and_holds_up_no_writer(transactional_db):
    def write():
        Installation.objects.create(id=1, account="acme")
        connection.close()

    with snapshot(), ThreadPoolExecutor() as threads:
        assert Installation.objects.count() == 0
        threads.submit(write).result()
        assert Installation.objects.count() == 0
    assert Installation.objects.count() == 1


def test_the_team_filter_cannot_be_made_or_run_outside_a_snapshot(db):
    with pytest.raises(RuntimeError, match="inside snapshot"):
        in_repositories("change", [10])
    with snapshot():
        cards = Card.objects.filter(in_repositories("change", [10]))
        assert cards.count() == 0
    with pytest.raises(RuntimeError, match="inside snapshot"):
        cards.count()
