from typing import Any
from uuid import UUID

from django.core.management.base import CommandParser

from incidents.management.options import add_incident_id
from incidents.operations import remove_incident
from pilots.lib.command import GraftCommand


class Command(GraftCommand):
    help = "Stop counting an escaped defect. Its label will not bring it back."

    def add_arguments(self, parser: CommandParser) -> None:
        add_incident_id(parser)

    def handle(self, *, id: UUID, **options: Any) -> None:
        self.stdout.write(f"removed incident {remove_incident(id).pk}")
