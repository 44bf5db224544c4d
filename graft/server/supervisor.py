"""Run each service in its own process group, and restart it if it fails."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import connections

logger = logging.getLogger(__name__)

GRACE = timedelta(seconds=20)
"""How long requests and job steps have to finish, once the server is told to stop."""
POLL_INTERVAL = timedelta(seconds=1)


class StopSignals:
    """Counts SIGTERM and Ctrl-C. It polls, because a signal handler with a lock can deadlock."""

    def __init__(self) -> None:
        self.count = 0
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._note)

    def _note(self, *frame: object) -> None:
        self.count += 1

    def wait(self, length: timedelta) -> bool:
        """Wait up to `length` for a signal, and return whether one has arrived."""
        deadline = time.monotonic() + length.total_seconds()
        while not self.count and time.monotonic() < deadline:
            time.sleep(0.05)
        return self.count > 0


class Service(ABC):
    name: str

    @abstractmethod
    def run(self) -> None:
        """Serve, in a new process, until SIGTERM."""

    def fault(self) -> str | None:
        """Why it needs restarting, if it does."""
        return None if self.process.is_alive() else "has died"

    def start(self) -> None:
        connections.close_all()  # A connection must not be shared with a fork.
        fork = multiprocessing.get_context("fork")
        self.process = fork.Process(target=self._run_detached, args=[os.getpid()])
        self.process.start()

    @property
    def group(self) -> int:
        assert self.process.pid
        return self.process.pid

    def kill(self) -> None:
        self.process.kill()
        # macOS refuses to signal a group that has only exited processes left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)
        self.process.join()

    def _run_detached(self, supervisor: int) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # Detach from the terminal: django-q2 hangs if Ctrl-C reaches all its processes at once.
        os.setsid()
        threading.Thread(target=_die_with, args=[supervisor], daemon=True).start()
        self.run()


def _die_with(supervisor: int) -> None:
    """Kill this process group when the supervisor dies, so that no orphan holds the port."""
    while os.getppid() == supervisor:
        time.sleep(0.1)
    os.killpg(os.getpgrp(), signal.SIGKILL)


def supervise(services: Sequence[Service], stop: StopSignals) -> None:
    for service in services:
        service.start()
    try:
        while not stop.wait(POLL_INTERVAL):
            for service in services:
                if fault := service.fault():
                    logger.error("the %s %s: restarting it", service.name, fault)
                    service.kill()
                    service.start()
    finally:
        _shut_down(services, stop)


def _shut_down(services: Sequence[Service], stop: StopSignals) -> None:
    """Stop gracefully. A second signal cuts the wait short."""
    deadline = time.monotonic() + GRACE.total_seconds()
    for service in services:
        service.process.terminate()
    for service in services:
        while service.process.is_alive() and stop.count < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        service.kill()
