"""Starting and stopping `graft serve`."""

import os
import re
import signal
import sqlite3
from contextlib import closing

import pytest
import requests
from django.contrib.auth.models import User
from django.db import connection
from django_q.models import Schedule

from pilots.jobs.schedules import wanted_schedules
from pilots.models import Heartbeat
from tests.support.processes import descendants, eventually, living

PASSWORD = re.compile(r"Sign in as admin with the password (\S+)")


def test_two_first_starts_at_once_make_one_admin_and_one_set_of_schedules(processes):
    servers = [processes.start("graft_serve", "--no-web") for _ in range(2)]
    eventually(lambda: Heartbeat.objects.count() == 2)

    [password] = PASSWORD.findall("".join(server.output() for server in servers))
    admin = User.objects.get()
    assert admin.is_superuser
    assert admin.check_password(password)
    assert sorted(Schedule.objects.values_list("name", flat=True)) == sorted(wanted_schedules())


@pytest.mark.skipif(connection.vendor != "sqlite", reason="it has a database of its own")
def test_an_empty_folder_is_migrated_and_a_restart_follows_the_settings(processes, tmp_path):
    processes.env |= {"GRAFT_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": ""}
    first = processes.serve("--no-worker")
    first.kill()

    second = processes.serve("--no-worker", GRAFT_METRICS_ROLLUP_CRON="off")

    assert [len(PASSWORD.findall(server.output())) for server in (first, second)] == [1, 0]
    assert f"The console is at {second.url}/" in second.output()
    assert requests.get(f"{second.url}/static/admin/css/base.css").ok
    with closing(sqlite3.connect(tmp_path / "data/graft.sqlite3")) as database:
        names = {name for (name,) in database.execute("SELECT name FROM django_q_schedule")}
    assert names == wanted_schedules().keys() - {"rollup"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl-C"])
def test_a_stop_finishes_the_job_in_hand_and_leaves_nothing(processes, admin_user, hold, number):
    server, held = processes.serve(), hold()
    held.worker()
    family, said = descendants(server.process.pid), server.output()

    os.killpg(server.process.pid, number)  # as a terminal does
    eventually(lambda: len(descendants(server.process.pid)) < len(family))
    held.let_go()

    assert server.process.wait(60) == 0
    assert (held.job.get().state, held.tries) == ("done", 1)
    assert not living().keys() & family
    assert server.output() == said


def test_a_second_ctrl_c_does_not_wait_for_the_job(processes, admin_user, hold):
    server, held = processes.start("graft_serve", "--no-web"), hold()
    held.worker()
    family = set(descendants(server.process.pid))

    def press_again():
        server.process.send_signal(signal.SIGINT)
        return server.process.poll() is not None

    eventually(press_again)

    assert held.job.get().state == "running"
    eventually(lambda: not living().keys() & family)
