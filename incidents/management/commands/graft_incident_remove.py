from typing import Any
from uuid import UUID

from django.core.management.base import CommandParser

from incidents.operations import remove_incident
from pilots.lib.command import GraftCommand, argument
from pilots.lib.errors import UsageError


def _parse_uuid(text: str) -> UUID:
    try:
        return UUID(text.strip())
    except ValueError:
        raise UsageError(f"{text[:40]!r} is not a UUID from `graft incident list`") from None


class Command(GraftCommand):
    help = "Stop counting an escaped defect. Its label will not bring it back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--id",
            required=True,
            type=argument(_parse_uuid),
            metavar="UUID",
            help="as `graft incident list` shows it",
        )

    def handle(self, *, id: UUID, **options: Any) -> None:
        self.stdout.write(f"removed incident {remove_incident(id).pk}")
