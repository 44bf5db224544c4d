"""A client's request budget, and how long it waits for an answer or a rate limit."""

import math
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import datetime, timedelta
from threading import Thread
from typing import TypeVar

from django.utils import timezone

from pilots.lib.errors import UsageError

LONGEST_WAIT = timedelta(hours=24)
PAGE_WAIT = timedelta(seconds=9)
_UNITS = {"s": 1, "m": 60, "h": 3600}

T = TypeVar("T")


@dataclass(frozen=True)
class Limits:
    max_requests: int | None = None
    """Counts every request sent: retries and token exchanges too."""
    max_wait: timedelta = timedelta(minutes=15)
    """The longest single wait for a rate limit."""
    deadline: datetime | None = None
    """No request is sent after this."""
    cut_off: datetime | None = None
    """No answer is waited for after this, and no retry that would come later."""
    may_retry: bool = True
    """Whether a request is sent again after an outage."""
    timeout: float = math.inf
    """The most seconds to wait for one answer, where that is less than the client's own limit."""

    def seconds_left(self) -> float:
        return (self.cut_off - timezone.now()).total_seconds() if self.cut_off else math.inf


PATIENT = Limits()
IMPATIENT = Limits(max_wait=timedelta(seconds=5))
"""For jobs, which must not block a worker while a rate limit lasts."""


def page_limits() -> Limits:
    """Limits for a page or route whose caller is waiting: one cut-off for all its requests."""
    return Limits(max_wait=timedelta(0), cut_off=timezone.now() + PAGE_WAIT)


def batch_limits() -> Limits:
    """Limits for a route that makes many requests: no cut-off, but no retry or long wait."""
    return Limits(max_wait=timedelta(0), may_retry=False, timeout=PAGE_WAIT.total_seconds())


def call_within(seconds: float, function: Callable[[], T]) -> T:
    """Return the function's result, or raise `TimeoutError` and leave it to end unheeded.

    A socket's time-out applies to each read, so it stops neither a trickle nor a slow DNS look-up.
    """
    result: Future[T] = Future()

    def call() -> None:
        try:
            result.set_result(function())
        except Exception as error:
            result.set_exception(error)

    Thread(target=call, daemon=True).start()  # An executor's thread would hold up the exit.
    return result.result(seconds)


def parse_wait(text: str) -> timedelta:
    """Parse a duration such as `90s`, `15m` or `2h`."""
    if match := re.fullmatch(r"([0-9]{1,6}) ?([smh])|0", text.strip().lower()):
        wait = timedelta(seconds=int(match[1]) * _UNITS[match[2]] if match[1] else 0)
        if wait <= LONGEST_WAIT:
            return wait
    raise UsageError(f"{text[:40]!r} is not a wait of up to 24h, such as 90s, 15m or 2h")


def seconds_to_wait(headers: Mapping[str, str], earlier_waits: int) -> float:
    """Wait as GitHub advises: `Retry-After`, else the reset time, else exponential backoff."""
    if (retry_after := headers.get("retry-after", "")).isdecimal():
        seconds = float(retry_after)
    elif is_exhausted(headers) and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        seconds = float(reset) - time.time() + 1
    else:
        seconds = 60 * 2**earlier_waits
    # The floor matters when this machine's clock runs ahead of GitHub's.
    return min(max(seconds, 2.0**earlier_waits), LONGEST_WAIT.total_seconds())


def is_exhausted(headers: Mapping[str, str]) -> bool:
    return headers.get("x-ratelimit-remaining") == "0"
