from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.wording import counted
from pilots.management.options import add_installation, add_limits, limits_in
from pilots.sync.logins import resolve_file


class Command(GraftCommand):
    help = "Rewrite each login in an allow-list file as login:id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        add_installation(parser)
        add_limits(parser)

    def handle(self, *, file: Path, installation: int, **options: Any) -> None:
        resolved = resolve_file(file, installation, limits_in(options))
        self.stdout.write(f"resolved {counted(resolved, 'login')}")
