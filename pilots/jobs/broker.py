"""django-q2's database broker, with delayed messages and a tick for each cluster."""

import time
from datetime import datetime, timedelta
from uuid import uuid4

from django.utils import timezone
from django_q.brokers.orm import ORM
from django_q.signing import SignedPackage

TICK_EVERY = timedelta(seconds=5)

Message = tuple[int | None, str]
"""The id to acknowledge, if there is one, and the signed task."""


class Broker(ORM):  # type: ignore[misc]
    def __init__(self, list_key: str | None = None, *, due_at: datetime | None = None) -> None:
        super().__init__(list_key)
        self.due_at = due_at
        self.next_tick = 0.0

    def enqueue(self, task: str) -> int:
        # No cluster takes a message before its lock runs out.
        lock = self.due_at or timezone.now()
        return int(self.get_connection().create(key=self.list_key, payload=task, lock=lock).pk)

    def dequeue(self) -> list[Message]:
        """The next messages, led now and then by a tick.

        A tick sent through the shared queue would wait behind any backlog, and might always go
        to the same cluster. This one shows that the workers of this cluster are taking work.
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
