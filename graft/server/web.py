"""The web server: gunicorn, on a socket that survives its restarts."""

import socket

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from graft.server.supervisor import GRACE, Service

THREADS = 4


class WebServer(Service):
    name = "web server"

    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        # Load before forking, so that an error stops start-up and no request waits for imports.
        self.application = WSGIHandler()
        get_resolver().check()

    def run(self) -> None:
        _Gunicorn(self.application, self.listener.detach()).run()


class _Gunicorn(BaseApplication):  # type: ignore[misc]
    def __init__(self, application: WSGIHandler, descriptor: int) -> None:
        self.application = application
        self.descriptor = descriptor
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.descriptor}",
            "workers": settings.GRAFT_WEB_WORKERS,
            # Without threads, a browser's idle connection would hold up a whole worker.
            "worker_class": "gthread",
            "threads": THREADS,
            "graceful_timeout": int(GRACE.total_seconds()),
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIHandler:
        return self.application
