from typing import Any

from django.core.management.base import CommandParser

from metrics.review_time.runs import delete_run
from pilots.lib.command import GraftCommand, id_argument


class Command(GraftCommand):
    help = "Delete a review-time run. Saved reports keep their figures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--id", required=True, type=id_argument, help="as `graft baseline list` shows it"
        )

    def handle(self, *, id: int, **options: Any) -> None:
        delete_run(id)
        self.stdout.write(f"deleted run {id}")
