"""A purge that is killed, and one that is raced."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from pilots.models import Card, Change, Installation, PurgeReceipt, Vote
from pilots.purge import graph
from pilots.purge.operations import begin_purge, finish_purge, preview_purge
from pilots.records.store import export_records
from tests.support import bulk, rows

PURGE = ["graft_pilot_purge", "--installation", "1", "--confirm", "team1", "--even-if-active"]
KILL_AT = """
import os, signal
from django.core.management import call_command
from django.db import connection

def kill(execute, sql, *rest):
    result = execute(sql, *rest)
    if sql.startswith({statement!r}):
        os.kill(os.getpid(), signal.SIGKILL)
    return result

with connection.execute_wrapper(kill):
    call_command(*{purge!r})
"""


@pytest.fixture
def team(transactional_db):
    rows.load(*bulk.pilot_records(120))
    return Installation.objects.get(pk=1)


def test_a_purge_killed_in_each_stage_ends_with_the_whole_count(team, processes, graft):
    staying = Installation.objects.get(pk=2)
    expected, kept = preview_purge(team).counts, list(export_records(staying))

    for statement in (
        'INSERT INTO "pilots_unfinishedpurge"',
        'DELETE FROM "pilots_card"',
        'DELETE FROM "pilots_installation"',
    ):
        killed = processes.run("shell", "-c", KILL_AT.format(statement=statement, purge=PURGE))
        assert killed.returncode == -9, killed.stderr
        assert "is being purged" in graft("graft_pilot_doctor", "--installation", 1).out
        assert not PurgeReceipt.objects.exists()

    assert graft(*PURGE, "--json").json()["counts"] == expected
    assert PurgeReceipt.objects.get().counts == expected
    assert list(Installation.objects.all()) == [staying]
    assert list(export_records(staying)) == kept


def test_a_row_added_below_a_batch_that_was_just_emptied_goes_too(team, monkeypatch):
    def intrude_then_delete(doomed):
        if doomed.model is Card:
            Vote.objects.create(
                card=doomed.first(), user_id=1, verdict="up", source="button", voted_at=rows.NOON
            )
        return delete(doomed)

    delete = graph._delete
    monkeypatch.setattr(graph, "_delete", intrude_then_delete)
    begin_purge(team, "team1", even_if_active=True)

    finish_purge(1)

    assert (Change.objects.count(), Vote.objects.count()) == (20, 60)


def test_two_purges_at_once_leave_one_receipt(team, monkeypatch):
    def purge(_):
        try:
            return finish_purge(1)
        finally:
            connection.close()

    monkeypatch.setattr(graph, "PARENTS_A_BATCH", 4)
    expected = preview_purge(team).counts
    begin_purge(team, "team1", even_if_active=True)

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(purge, range(2))

    assert first == second
    assert PurgeReceipt.objects.get().counts == expected
