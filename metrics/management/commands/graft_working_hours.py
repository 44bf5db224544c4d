from typing import Any

from django.core.management.base import CommandParser

from metrics.review_time.runs import team_schedule
from metrics.review_time.schedule import EXAMPLE, Schedule, parse_schedule
from metrics.review_time.working_hours import clear_schedule, runs_under_other_hours, set_schedule
from pilots.lib.command import GraftCommand, argument
from pilots.management.options import add_installation
from pilots.models import Installation


class Command(GraftCommand):
    help = "Show, set or clear a team's working hours."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        change = parser.add_mutually_exclusive_group()
        change.add_argument(
            "--set",
            dest="schedule",
            type=argument(parse_schedule),
            help=f"such as '{EXAMPLE} except 2026-12-25 2027-01-01'",
        )
        change.add_argument("--clear", action="store_true", help="count elapsed time only")

    def handle(
        self, *, installation: int, schedule: Schedule | None, clear: bool, **options: Any
    ) -> None:
        team = Installation.objects.by_id(installation)
        if schedule:
            set_schedule(team, schedule)
        elif clear:
            clear_schedule(team)
        self.stdout.write(f"{team}: {team_schedule(team.pk) or 'no working hours'}")
        if others := runs_under_other_hours(team):
            self.stderr.write(
                f"Runs taken under other working hours: {others:,}. To compare one with a new "
                "run, take it again with `graft baseline`."
            )
