from datetime import date, timedelta
from typing import Any

from django.core.management.base import CommandParser

from metrics.rollup import NIGHTLY_DAYS, roll_up
from pilots.lib.command import GraftCommand, day_argument, id_argument
from pilots.lib.window import Window, today
from pilots.models import Installation


class Command(GraftCommand):
    help = "Recount the daily counters of a range of days."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--installation",
            action="append",
            type=id_argument,
            metavar="ID",
            help="a team; may be repeated (default: every enrolled team)",
        )
        parser.add_argument(
            "--from",
            dest="since",
            type=day_argument,
            metavar="DATE",
            help=f"the first day (default: {NIGHTLY_DAYS} days before --to)",
        )
        parser.add_argument(
            "--to",
            dest="until",
            type=day_argument,
            metavar="DATE",
            help="the first day left out (default: today)",
        )

    def handle(
        self,
        *,
        installation: list[int] | None,
        since: date | None,
        until: date | None,
        **options: Any,
    ) -> None:
        until = until or today()
        window = Window(since or until - timedelta(NIGHTLY_DAYS), until)
        enrolled = Installation.objects.enrolled()
        teams = [enrolled.by_id(pk) for pk in installation] if installation else list(enrolled)
        rows = roll_up(teams, window)
        self.stdout.write(f"counted {window.days:,} days from {window.since}: {rows:,} rows")
