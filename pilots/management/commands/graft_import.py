import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.errors import UsageError
from pilots.lib.terminal import progress_bar
from pilots.lib.wording import counted
from pilots.records.files import import_records


class Command(GraftCommand):
    help = "Load a file of records: all of it, or none if a line is bad."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")
        parser.add_argument(
            "--supersede",
            action="store_true",
            help="the file also holds what earlier imports of its teams left out",
        )

    def handle(self, *, file: str, supersede: bool, **options: Any) -> None:
        try:
            opened = nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb")  # noqa: SIM115
        except OSError as error:
            raise UsageError(f"cannot read {file}: {error.strerror}") from error
        with opened as source, progress_bar("Importing") as progress:
            name = "standard input" if file == "-" else file
            counts = import_records(source, name, progress, supersede=supersede)
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
        self.stdout.write(
            f"imported {counted(counts.total(), 'record')}" + (kinds and f": {kinds}")
        )
