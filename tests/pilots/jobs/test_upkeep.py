import os
import socket
import subprocess
from datetime import timedelta

import pytest
from django.utils import timezone
from django_q.models import OrmQ
from django_q.signing import SignedPackage

from pilots.jobs.broker import Broker
from pilots.jobs.queue import start_job
from pilots.jobs.upkeep import KEEP_FINISHED, tick
from pilots.jobs.workers import last_heartbeat, worker_name
from pilots.models import Job

pytestmark = pytest.mark.django_db


def ago(**length):
    return timezone.now() - timedelta(**length)


def running(worker, started_at):
    return Job.objects.create(kind="test", state="running", worker=worker, started_at=started_at)


def state_after_a_tick(job):
    tick()
    job.refresh_from_db()
    return job.state


def test_a_tick_writes_the_heartbeat():
    before = timezone.now()
    assert last_heartbeat() is None

    tick()

    assert last_heartbeat() >= before


def test_a_job_whose_message_was_lost_is_dispatched_again_once():
    job = start_job("test", None)
    Job.objects.update(due_at=ago(minutes=1))
    OrmQ.objects.all().delete()

    tick()
    tick()

    assert [message.args() for message in OrmQ.objects.all()] == [(job.pk,)]


def test_a_job_queued_behind_the_same_work_is_left_to_wait():
    Job.objects.create(key="k", state="waiting", due_at=ago(hours=-1))
    Job.objects.create(key="k", state="queued", due_at=ago(hours=1))

    tick()

    assert not OrmQ.objects.exists()


def test_the_job_of_a_dead_worker_is_tried_again():
    worker = subprocess.Popen(["true"])
    worker.wait()

    assert state_after_a_tick(running(f"{socket.gethostname()}:{worker.pid}", ago())) == "waiting"
    assert OrmQ.objects.count() == 1


def test_a_job_whose_end_this_worker_could_not_save_is_tried_again():
    assert state_after_a_tick(running(worker_name(), ago())) == "waiting"


def test_the_job_of_a_live_worker_is_left_alone():
    worker = f"{socket.gethostname()}:{os.getppid()}"

    assert state_after_a_tick(running(worker, ago(minutes=1))) == "running"


@pytest.mark.parametrize(("minutes", "state"), [(4, "running"), (7, "waiting")])
def test_a_job_on_another_host_is_tried_again_only_past_the_time_out(minutes, state):
    assert state_after_a_tick(running("elsewhere:1", ago(minutes=minutes))) == state


@pytest.mark.parametrize(
    ("minutes", "was_up", "words"),
    [(1, True, "worker stopped"), (5.1, True, "GitHub that hung"), (60, False, "worker stopped")],
)
def test_a_step_that_overran_is_told_from_a_crash(minutes, was_up, words):
    if was_up:
        tick()
    job = running(worker_name(), ago(minutes=minutes))
    Job.objects.update(kind="sync")

    assert state_after_a_tick(job) == "waiting"
    assert words in job.outcome


def test_only_long_finished_jobs_are_pruned():
    old = timezone.now() - KEEP_FINISHED - timedelta(hours=1)
    Job.objects.create(kind="old", state="failed", finished_at=old)
    Job.objects.create(kind="new", state="done", finished_at=ago(days=1))
    Job.objects.create(kind="unfinished", created_at=old)

    tick()

    assert {job.kind for job in Job.objects.all()} == {"new", "unfinished"}


def test_a_cluster_gets_a_tick_ahead_of_the_queue_and_not_with_every_message():
    start_job("first", None)
    start_job("second", None)
    broker = Broker()

    taken = [SignedPackage.loads(task)["func"] for _, task in broker.dequeue() + broker.dequeue()]

    assert [name.rpartition(".")[2] for name in taken] == ["tick", "run_job", "run_job"]
