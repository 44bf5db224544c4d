from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from graft.config import LOOPBACK_HOSTS
from graft.database import describe_database
from graft.server.address import Address, listen, parse_address
from graft.server.prepare import FIRST_USER, prepare
from graft.server.supervisor import Service, StopSignals, supervise
from pilots.lib.command import GraftCommand, argument, require_database


class Command(GraftCommand):
    help = "Migrate, then serve the console and run jobs until stopped."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--bind",
            type=argument(parse_address),
            default="127.0.0.1:8000",
            metavar="HOST:PORT",
            help="where to listen (default: %(default)s)",
        )
        only = parser.add_mutually_exclusive_group()
        only.add_argument("--no-worker", action="store_true", help="run no background jobs")
        only.add_argument("--no-web", action="store_true", help="run background jobs only")

    def handle(self, *, bind: Address, no_worker: bool, no_web: bool, **options: Any) -> None:
        # Imported late: they are slow, and `graft --help` loads every command.
        from graft.server.cluster import JobCluster
        from graft.server.web import WebServer

        web = None if no_web else WebServer(listen(bind))
        require_database()
        self.stderr.write(f"Using {describe_database()}")
        if password := prepare():
            self.stdout.write(f"Sign in as {FIRST_USER} with the password {password}")
            self.stdout.write("It is shown only this once. `graft changepassword` sets another.")
        services: list[Service] = [] if no_worker else [JobCluster()]
        stop = StopSignals()
        if web:
            services.append(web)
            self._announce(bind._replace(port=web.listener.getsockname()[1]))
        else:
            self.stdout.write("Running background jobs. Ctrl-C stops them.")
        self.stdout.flush()  # Each fork would print the buffer again.
        supervise(services, stop)

    def _announce(self, address: Address) -> None:
        url = settings.GRAFT_PUBLIC_URL
        self.stdout.write(f"Listening on {address} until Ctrl-C")
        if not url and address.host not in LOOPBACK_HOSTS:
            self.stderr.write("Only requests for localhost are answered: set GRAFT_PUBLIC_URL.")
            address = address._replace(host="localhost")
        self.stdout.write(f"The console is at {url or f'http://{address}'}/")
