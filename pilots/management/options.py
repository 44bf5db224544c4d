"""The flags that several commands share."""

from collections.abc import Mapping
from typing import Any

from django.core.management.base import CommandParser

from pilots.github.limits import PATIENT, Limits, parse_wait
from pilots.lib.command import argument, day_argument, id_argument


def add_installation(parser: CommandParser) -> None:
    parser.add_argument(
        "--installation",
        type=id_argument,
        required=True,
        metavar="N",
        help="the team's installation id",
    )


def add_installations(parser: CommandParser, **options: Any) -> None:
    """Add an `--installation` that may be repeated."""
    options.setdefault("metavar", "N")
    parser.add_argument("--installation", type=id_argument, action="append", **options)


def add_day(parser: CommandParser, flag: str, help: str, **options: Any) -> None:
    parser.add_argument(flag, type=day_argument, metavar="DATE", help=help, **options)


def add_limits(parser: CommandParser) -> None:
    parser.add_argument(
        "--max-requests",
        type=id_argument,
        metavar="N",
        help="exit 3 rather than send more for one team (default: no limit)",
    )
    add_max_wait(parser)


def add_max_wait(parser: CommandParser) -> None:
    parser.add_argument(
        "--max-wait",
        type=argument(parse_wait),
        default=PATIENT.max_wait,
        metavar="TIME",
        help="exit 3 rather than wait longer for a rate limit (default: 15m)",
    )


def limits_in(options: Mapping[str, Any]) -> Limits:
    return Limits(options["max_requests"], options["max_wait"])
