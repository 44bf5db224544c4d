from typing import Any

from django.core.management.base import CommandParser

from metrics.models import ReviewTimeRun
from metrics.review_time.aggregates import Aggregates
from pilots.lib.command import GraftCommand
from pilots.lib.markdown import table
from pilots.lib.terminal import one_line
from pilots.management.options import add_installation
from pilots.models import Installation

HEADER = ["Id", "Repository", "Period", "From", "Before", "Branch", "Hours", "Measured", "Skipped"]


class Command(GraftCommand):
    help = "List a team's review-time runs, newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)

    def handle(self, *, installation: int, **options: Any) -> None:
        team = Installation.objects.by_id(installation)
        runs = ReviewTimeRun.objects.finished().filter(repository__installation=team)
        rows = [_cells(run) for run in runs.select_related("repository")]
        self.stdout.write(
            table(HEADER, rows) if rows else "no runs; take one with `graft baseline`"
        )


def _cells(run: ReviewTimeRun) -> list[object]:
    return [
        run.pk,
        one_line(run.repository.full_name),
        run.period,
        run.since,
        run.until,
        one_line(run.base) or "all",
        run.hours_text or "none",
        f"{Aggregates.model_validate(run.aggregates).all.prs:,}",
        f"{run.skipped:,}",
    ]
