"""Arguments that the incident commands share."""

from uuid import UUID

from django.core.management.base import CommandParser

from pilots.lib.command import argument
from pilots.lib.errors import UsageError
from pilots.lib.ids import parse_id

TIME_HELP = "a date, or an ISO 8601 time with a zone"


def parse_number(text: str) -> int:
    return parse_id(text.strip().removeprefix("#"))


def add_incident_id(parser: CommandParser) -> None:
    parser.add_argument(
        "--id",
        required=True,
        type=argument(_parse_uuid),
        metavar="UUID",
        help="as `graft incident list` shows it",
    )


def _parse_uuid(text: str) -> UUID:
    try:
        return UUID(text.strip())
    except ValueError:
        raise UsageError(f"{text[:40]!r} is not a UUID from `graft incident list`") from None
