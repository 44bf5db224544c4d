from datetime import date
from functools import partial
from typing import Any

from django.core.management.base import CommandParser

from pilots.github.limits import Limits
from pilots.lib.command import GraftCommand, id_argument
from pilots.lib.errors import GraftError
from pilots.lib.terminal import one_line, progress_bar
from pilots.lib.window import midnight
from pilots.management.options import add_day, add_limits, limits_in
from pilots.models import Installation
from pilots.sync import summaries
from pilots.sync.operations import perform, sync
from pilots.sync.teams import discover


class Command(GraftCommand):
    help = "Read what has changed on GitHub since the last sync."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--installation", type=id_argument, metavar="N", help="default: every enrolled team"
        )
        add_day(
            parser,
            "--since",
            "also read all that has changed from this UTC day (a first sync takes 90 days)",
        )
        add_limits(parser)

    def handle(self, *, installation: int | None, since: date | None, **options: Any) -> None:
        limits = limits_in(options)
        found = discover(limits)
        if installation:
            self._sync(installation, since, limits)
            return
        if not found:
            self.stdout.write("the App has no installation yet")
        for team in Installation.objects.not_enrolled():
            self.stdout.write(f"installation {team.pk} ({team}) is not enrolled, and was not read")
        failures = []
        for team in Installation.objects.live():
            try:
                self._sync(team.pk, since, limits)
            except GraftError as error:
                error.args = (f"installation {team.pk}: {error}",)
                failures.append(error)
        for earlier in failures[:-1]:
            self.stderr.write(f"Error: {one_line(str(earlier))}")
        if failures:
            raise failures[-1]

    def _sync(self, installation: int, since: date | None, limits: Limits) -> None:
        operation = partial(sync, since=midnight(since) if since else None)
        with progress_bar(f"Syncing installation {installation}") as progress:
            counts = perform(operation, installation, limits, progress)
        self.stdout.write(f"installation {installation}: {summaries.of_sync(counts)}")
