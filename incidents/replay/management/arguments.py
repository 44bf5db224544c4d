"""Arguments that the replay's commands share."""

from pathlib import Path

from django.core.management.base import CommandParser

from pilots.lib.command import argument
from pilots.lib.errors import UsageError


@argument
def path_argument(text: str) -> Path:
    """Parse a path and expand `~`, which a shell leaves alone in `--out=~/results`."""
    try:
        return Path(text).expanduser()
    except RuntimeError:
        raise UsageError(f"no home folder is known for {text}") from None


def add_repositories(parser: CommandParser) -> None:
    parser.add_argument(
        "--repository",
        type=path_argument,
        action="append",
        default=[],
        metavar="PATH",
        help="where the commits are; repeat it for more (default: the repository that you are in)",
    )
