from datetime import date
from functools import partial
from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.terminal import progress_bar
from pilots.lib.window import midnight
from pilots.management.options import add_day, add_installation, add_limits, limits_in
from pilots.sync import summaries
from pilots.sync.operations import perform, sync_reviewers


class Command(GraftCommand):
    help = "Verify the reviewers of a team's stored pull requests."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        add_day(parser, "--since", "pull requests opened from this UTC day", required=True)
        add_limits(parser)

    def handle(self, *, installation: int, since: date, **options: Any) -> None:
        operation = partial(sync_reviewers, since=midnight(since))
        with progress_bar("Verifying reviewers") as progress:
            counts = perform(operation, installation, limits_in(options), progress)
        self.stdout.write(summaries.of_reviewers(counts))
