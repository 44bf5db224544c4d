from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.terminal import progress_bar
from pilots.management.options import add_installation, add_limits, limits_in
from pilots.sync import summaries
from pilots.sync.operations import perform, sweep


class Command(GraftCommand):
    help = "Poll the reactions on all of a team's pull requests."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        add_limits(parser)

    def handle(self, *, installation: int, **options: Any) -> None:
        with progress_bar("Polling reactions") as progress:
            counts = perform(sweep, installation, limits_in(options), progress)
        self.stdout.write(summaries.of_sweep(counts))
