from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.management.options import add_installation, add_limits, limits_in
from pilots.sync.teams import enrol


class Command(GraftCommand):
    help = "Enrol a team that has installed the GitHub App, so that the console reads it."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        add_limits(parser)

    def handle(self, *, installation: int, **options: Any) -> None:
        team = enrol(installation, limits_in(options))
        self.stdout.write(f"enrolled installation {team.pk} ({team})")
