from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.database import batched
from pilots.management.options import add_installations
from pilots.models import Installation
from pilots.records.files import format_record
from pilots.records.store import BATCH_SIZE, export_records


class Command(GraftCommand):
    help = "Print all that is stored for a team, as records."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installations(
            parser, required=True, help="the team's installation id; repeat it for more teams"
        )

    def handle(self, *, installation: list[int], **options: Any) -> None:
        for team in [Installation.objects.by_id(pk) for pk in dict.fromkeys(installation)]:
            for batch in batched(export_records(team), BATCH_SIZE):
                self.stdout.write("\n".join(map(format_record, batch)))
