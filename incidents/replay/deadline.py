"""A time limit that can stop any code, a regular expression included."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Like `KeyboardInterrupt`, it must pass through any `except Exception` on its way."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.end = time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self.end - time.monotonic())

    @contextmanager
    def enforced(self) -> Iterator[None]:
        """Raise `OutOfTime` inside the block at the deadline. Main thread only, and not nested."""

        def ring(*_: object) -> None:
            raise OutOfTime

        if not (seconds := self.remaining):
            raise OutOfTime
        previous = signal.signal(signal.SIGALRM, ring)
        try:
            signal.setitimer(signal.ITIMER_REAL, seconds)
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)
