"""The job cluster, with a watchdog for one that is alive but hung."""

import time
from datetime import datetime, timedelta

from django.db import Error, close_old_connections
from django.utils import timezone

from graft.server.supervisor import POLL_INTERVAL, Service, StopSignals
from pilots.jobs.broker import new_cluster
from pilots.jobs.workers import LONGEST_STEP, cluster_name, cluster_of
from pilots.models import Heartbeat, Job
from pilots.models.work import JobState

PATIENCE = timedelta(seconds=45)
"""How long a cluster may be silent before a restart. It hangs if an idle worker is killed."""


class JobCluster(Service):
    name = "job cluster"

    def start(self) -> None:
        super().start()
        self.last_beat: datetime | None = None
        self.last_active = time.monotonic()

    def run(self) -> None:
        cluster = new_cluster()
        stop = StopSignals()  # Replaces the cluster's handlers, which fail while it is starting.
        cluster.start()
        while cluster.sentinel.is_alive():
            if stop.wait(POLL_INTERVAL):
                cluster.stop()

    def fault(self) -> str | None:
        try:
            close_old_connections()
            if self._is_working():
                self.last_active = time.monotonic()
        except Error:
            self.last_active = time.monotonic()  # A database outage is not the cluster's fault.
        silent = time.monotonic() - self.last_active > PATIENCE.total_seconds()
        return super().fault() or ("has stopped working" if silent else None)

    def _is_working(self) -> bool:
        """Whether it has sent a heartbeat since the last check, or is running a job."""
        name = cluster_name(self.group)
        beat = Heartbeat.objects.filter(pk=name).values_list("beat_at", flat=True).first()
        ticked, self.last_beat = beat != self.last_beat, beat
        steps = Job.objects.filter(
            state=JobState.RUNNING, started_at__gt=timezone.now() - LONGEST_STEP
        )
        return ticked or name in map(cluster_of, steps.values_list("worker", flat=True))
