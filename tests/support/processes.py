"""Real `graft` processes, for tests that need a server, a cluster or a signal."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import requests
from django.db import connection

ROOT = Path(__file__).parents[2]
GRAFT = [sys.executable, str(ROOT / "manage.py")]
HURRIED = [sys.executable, "-m", "tests.support.hurried"]


def eventually(condition, timeout=90):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def database_url():
    """The URL of the database that this test is using."""
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()


def sqlite_bytes():
    """All of the test database's files. Reading them drops this process's locks on them."""
    database = Path(connection.settings_dict["NAME"])
    return b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*"))


def living():
    """The parent of each process that has not exited."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    lines = map(str.split, listing.splitlines())
    return {int(pid): int(parent) for pid, parent, state in lines if not state.startswith("Z")}


def descendants(pid):
    parents = living()
    found = [pid]
    for parent in found:
        found += [child for child, its_parent in parents.items() if its_parent == parent]
    return found[1:]


@dataclass
class Running:
    process: subprocess.Popen
    log: Path
    url: str = ""

    def output(self):
        return self.log.read_text()

    def kill(self):
        """SIGKILL the process and all that it started, as a power cut would."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGSTOP)
            for pid in [*descendants(self.process.pid), self.process.pid]:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def is_ready(self):
        assert self.process.poll() is None, self.output()
        try:
            return requests.get(f"{self.url}/readyz", timeout=10).ok
        except requests.RequestException:
            return False


class Processes:
    """Keyword arguments in capitals are environment variables, over those in `env`."""

    def __init__(self, folder):
        self.folder = folder
        self.program = GRAFT
        self.env = os.environ | {
            "DATABASE_URL": database_url(),
            "PYTHONPATH": str(ROOT),
            "PYTHONUNBUFFERED": "1",
        }
        self.started = []

    def run(self, *arguments, stdin="", **env):
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.env | env,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )

    def start(self, *arguments, **env):
        log = self.folder / f"process-{len(self.started)}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*self.program, *map(str, arguments)],
                env=self.env | env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self.started.append(Running(process, log))
        return self.started[-1]

    def serve(self, *arguments, **env):
        address = f"127.0.0.1:{free_port()}"
        server = self.start("graft_serve", "--bind", address, *arguments, **env)
        server.url = f"http://{address}"
        eventually(server.is_ready)
        return server

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        for running in self.started:
            running.kill()
