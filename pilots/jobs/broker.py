"""All use of django-q2: its database broker, with delayed messages and a tick for each cluster.

The tick is built in django-q2's private task format, so `pyproject.toml` caps its version.
"""

import time
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.models import OrmQ, Task
from django_q.models import Schedule as Schedule
from django_q.signing import SignedPackage
from django_q.tasks import async_task

from pilots.lib.database import batched

TICK_EVERY = timedelta(seconds=5)
TABLES = ("django_q.OrmQ", "django_q.Task")

Message = tuple[int | None, str]
"""The id to acknowledge, if there is one, and the signed task."""


class Broker(ORM):  # type: ignore[misc]
    def __init__(self, list_key: str | None = None, *, due_at: datetime | None = None) -> None:
        super().__init__(list_key)
        self.due_at = due_at
        self.next_tick = 0.0

    def enqueue(self, task: str) -> int:
        # A lock in the future delays the message, since no cluster takes it until then.
        lock = self.due_at or timezone.now()
        return int(self.get_connection().create(key=self.list_key, payload=task, lock=lock).pk)

    def dequeue(self) -> list[Message]:
        """The next messages, with a tick in front every few seconds.

        The tick is made here so that it proves that this cluster's workers are alive. Sent through
        the shared queue, it would wait behind any backlog, and might always go to the same cluster.
        """
        messages: list[Message] = super().dequeue() or []
        if time.monotonic() < self.next_tick:
            return messages
        self.next_tick = time.monotonic() + TICK_EVERY.total_seconds()
        tick = {
            "id": uuid4().hex,
            "name": "tick",
            "func": "pilots.jobs.upkeep.tick",
            "args": (),
            "kwargs": {},
            "started": timezone.now(),
        }
        return [(None, SignedPackage.dumps(tick)), *messages]


def send(function: str, argument: int, *, team: int | None, due_at: datetime) -> None:
    async_task(function, argument, group=message_group(team), broker=Broker(due_at=due_at))


def message_group(team: int | None) -> str:
    return f"inst:{team}"


def delete_messages(team: int) -> int:
    """Delete a team's queued and failed messages, and return how many there were."""
    # The group is inside the signed payload, so SQL cannot filter on it.
    group = message_group(team)
    queued = [message.pk for message in OrmQ.objects.iterator() if message.group() == group]
    for batch in batched(queued, 1000):
        OrmQ.objects.filter(pk__in=batch).delete()
    return len(queued) + int(Task.objects.filter(group=group).delete()[0])


def messages_ended(before: datetime) -> Any:
    return Task.objects.filter(stopped__lt=before)


def new_cluster() -> Any:
    from django_q.cluster import Cluster  # slow to import, and only `graft serve` needs it

    return Cluster()
