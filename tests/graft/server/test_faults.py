"""Parts of `graft serve` die, and no work is lost."""

import os
import signal
import time

import pytest

from tests.support.processes import descendants, eventually, living

pytestmark = pytest.mark.usefixtures("admin_user")


def test_a_killed_server_leaves_no_process_and_the_next_finishes_its_work(processes, hold):
    server, running = processes.serve(), hold()
    running.worker()
    waiting = [hold() for _ in range(4)]
    family = descendants(server.process.pid)

    server.process.kill()
    eventually(lambda: not living().keys() & family)
    for held in [running, *waiting]:
        held.let_go()
    processes.start("graft_serve", "--bind", server.url.removeprefix("http://"))

    for held in [running, *waiting]:
        held.finish()
    assert [held.tries for held in [running, *waiting]] == [2, 1, 1, 1, 1]
    assert running.job.get().failures == 1


def test_a_killed_worker_a_killed_cluster_and_a_killed_web_server_are_replaced(processes, hold):
    server, held = processes.serve(), hold()

    os.kill(held.worker(), signal.SIGKILL)
    eventually(lambda: held.tries == 2)
    assert "restarting it" not in server.output()

    family = descendants(server.process.pid)
    for pid, parent in living().items():
        if parent == server.process.pid:
            os.kill(pid, signal.SIGKILL)
    eventually(lambda: held.tries == 3)
    held.finish()

    eventually(server.is_ready)
    assert not living().keys() & family
    assert "the job cluster has died: restarting it" in server.output()
    assert "the web server has died: restarting it" in server.output()


def test_a_cluster_is_restarted_when_it_takes_no_work_but_not_when_it_is_busy(processes, hold):
    held = hold()
    server = processes.start("graft_serve", "--no-web", PATIENCE="3")
    worker = held.worker()
    said = server.output()

    time.sleep(5)
    assert server.output() == said
    held.finish()

    os.kill(worker, signal.SIGSTOP)
    eventually(lambda: server.output() != said)
    hold().finish()

    assert "the job cluster has stopped working: restarting it" in server.output()
    assert worker not in living()
