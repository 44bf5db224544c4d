"""django-q2's cluster, and the watch for one that is alive but takes no work."""

import time
from datetime import datetime, timedelta

from django.db import Error, close_old_connections
from django.utils import timezone
from django_q.cluster import Cluster

from graft.server.supervisor import LOOK_EVERY, Service, StopSignals
from pilots.jobs.workers import LONGEST_STEP, cluster_name, cluster_of
from pilots.models import Heartbeat, Job
from pilots.models.work import JobState

PATIENCE = timedelta(seconds=45)
"""How long a cluster may show no sign of work. Killing an idle worker wedges it for good."""


class JobCluster(Service):
    name = "job cluster"

    def start(self) -> None:
        super().start()
        self.last_beat: datetime | None = None
        self.last_sign = time.monotonic()

    def run(self) -> None:
        cluster = Cluster()
        stop = StopSignals()  # Replaces the cluster's handlers, which fail while it is starting.
        cluster.start()
        while cluster.sentinel.is_alive():
            if stop.wait(LOOK_EVERY):
                cluster.stop()

    def fault(self) -> str | None:
        try:
            close_old_connections()
            if self._is_working():
                self.last_sign = time.monotonic()
        except Error:
            self.last_sign = time.monotonic()  # With the database away, no cluster can work.
        silent = time.monotonic() - self.last_sign > PATIENCE.total_seconds()
        return super().fault() or ("has stopped working" if silent else None)

    def _is_working(self) -> bool:
        """Whether it has ticked since the last look, or is too busy to."""
        name = cluster_name(self.group)
        beat = Heartbeat.objects.filter(pk=name).values_list("beat_at", flat=True).first()
        ticked, self.last_beat = beat != self.last_beat, beat
        steps = Job.objects.filter(
            state=JobState.RUNNING, started_at__gt=timezone.now() - LONGEST_STEP
        )
        return ticked or name in map(cluster_of, steps.values_list("worker", flat=True))
