"""A time limit enforced by SIGALRM, which can interrupt even a regular expression."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager


class TimeLimitReached(BaseException):
    """The deadline passed. A `BaseException`, so that `except Exception` cannot swallow it."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self.end - time.monotonic())

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Raise `TimeLimitReached` in the block at the deadline. Main thread only; never nest."""

        def on_alarm(*_: object) -> None:
            raise TimeLimitReached

        if not (seconds := self.remaining):
            raise TimeLimitReached
        previous = signal.signal(signal.SIGALRM, on_alarm)
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)
