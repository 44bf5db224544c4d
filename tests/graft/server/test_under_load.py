"""Whatever happens while deliveries and events pour in, each is stored once."""

import pytest
import requests
from django.db import connection

from pilots.jobs.workers import cluster_of
from pilots.models import Installation, Job, PurgeReceipt
from pilots.purge.job import start_purge
from tests.graft.server.traffic import Traffic
from tests.support.postgres import PG_CTL, own_postgres
from tests.support.processes import eventually, sqlite_bytes

on_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="needs PostgreSQL")


@pytest.fixture
def processes(processes, github, admin_user):
    # No scheduled sync may make good what these tests would otherwise find lost.
    schedules = ["GRAFT_SYNC_CRON", "GRAFT_FEEDBACK_POLL_CRON", "GRAFT_METRICS_ROLLUP_CRON"]
    processes.env |= github.env | dict.fromkeys(schedules, "off")
    return processes


@on_postgresql
def test_two_servers_share_the_work(processes, github, hold):
    servers, traffic = [processes.serve(), processes.serve()], Traffic(github)

    with traffic.flowing(*servers):
        both = [hold(), hold()]
        assert len({held.worker() for held in both}) == 2
        for held in both:
            held.finish()

    traffic.assert_stored_once()
    assert traffic.statuses() == {200, 202}
    assert len(set(map(cluster_of, Job.objects.values_list("worker", flat=True)))) == 2
    assert not Job.objects.filter(failures__gt=0).exists()


def test_a_server_is_killed_and_started_again(processes, github):
    server, traffic = processes.serve(), Traffic(github)

    with traffic.flowing(server):
        server.kill()
        processes.start("graft_serve", "--bind", server.url.removeprefix("http://"))

    traffic.assert_stored_once()
    assert traffic.statuses() <= {200, 202}


def test_a_team_is_purged_while_its_own_and_others_work_arrives(processes, github):
    server, traffic = processes.serve(GRAFT_JOB_WORKERS="2"), Traffic(github)

    with traffic.flowing(server):
        start_purge(Installation.objects.get(pk=1), "team1", even_if_active=True)

    traffic.assert_stored_once(teams=[2, 3])
    assert traffic.statuses(teams=[2, 3]) == {200, 202}
    assert max(traffic.statuses(teams=[1])) < 500
    assert PurgeReceipt.objects.get().installation_id == 1
    assert not Installation.objects.filter(pk=1).exists()
    if connection.vendor == "sqlite":
        server.kill()
        assert b"team1" not in sqlite_bytes()


@on_postgresql
@pytest.mark.skipif(not PG_CTL, reason="needs PostgreSQL's server programs")
def test_postgresql_crashes_and_comes_back(processes, github, hold):
    with own_postgres() as postgres:
        server = processes.serve(DATABASE_URL=postgres.url, GRAFT_JOB_WORKERS="2")
        traffic, held = Traffic(github), hold()
        held.worker()

        with traffic.flowing(server):
            postgres.crash()
            connection.close()
            held.let_go()
            eventually(lambda: max(traffic.statuses()) >= 500)
            probes = [requests.get(f"{server.url}/{name}") for name in ("healthz", "readyz")]
            postgres.start()

        traffic.assert_stored_once()
        assert [probe.status_code for probe in probes] == [200, 503]
        assert server.is_ready()
        assert "restarting it" not in server.output()
