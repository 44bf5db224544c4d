from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from metrics.rollup import NIGHTLY_DAYS, nightly_window, roll_up
from pilots.lib.command import GraftCommand
from pilots.management.options import add_day, add_installations
from pilots.models import Installation


class Command(GraftCommand):
    help = "Recount the daily counters of a range of days."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installations(
            parser, metavar="ID", help="a team; may be repeated (default: every enrolled team)"
        )
        add_day(
            parser,
            "--from",
            f"the first day (default: {NIGHTLY_DAYS} days before --to)",
            dest="since",
        )
        add_day(parser, "--to", "the first day left out (default: today)", dest="until")

    def handle(
        self,
        *,
        installation: list[int] | None,
        since: date | None,
        until: date | None,
        **options: Any,
    ) -> None:
        window = nightly_window(since, until)
        enrolled = Installation.objects.enrolled()
        teams = [enrolled.by_id(pk) for pk in installation] if installation else list(enrolled)
        rows = roll_up(teams, window)
        self.stdout.write(f"counted {window.days:,} days from {window.since}: {rows:,} rows")
