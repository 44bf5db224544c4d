"""A PostgreSQL server of a test's own, which it may stop."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from django.db import connection

from tests.support.processes import free_port

# Debian keeps the server's programs off the PATH.
_FOLDERS = [os.environ["PATH"], *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
PG_CTL = shutil.which("pg_ctl", path=os.pathsep.join(_FOLDERS))


class Postgres:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self._control("init", "-o", "--auth trust --username postgres --encoding UTF8 --no-sync")

    def start(self):
        self._control("start", "--log", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k ''")

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self._control("stop", "--mode", "immediate")

    def _control(self, *arguments):
        command = [PG_CTL, "--pgdata", "data", "--silent", *arguments]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True)


@contextmanager
def own_postgres():
    """An empty server, which this process uses in place of the test database."""
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        address = {"HOST": "127.0.0.1", "PORT": server.port, "NAME": "postgres", "USER": "postgres"}
        connection.close()
        try:
            with patch.dict(connection.settings_dict, address):
                yield server
        finally:
            connection.close()
            if Path(folder, "data/postmaster.pid").exists():
                server.crash()
