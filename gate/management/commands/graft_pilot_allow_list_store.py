from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from gate.allow_lists import read_users, save_allow_list
from gate.scope import reportable_teams
from pilots.lib.command import GraftCommand, name_argument
from pilots.lib.wording import counted
from pilots.management.options import add_installations


class Command(GraftCommand):
    help = "Store an allow-list file under a name, for --allow-list."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--name", type=name_argument, required=True)
        add_installations(
            parser,
            required=True,
            help="the team whose part of the list this replaces; repeat it for more teams",
        )

    def handle(self, *, file: Path, name: str, installation: list[int], **options: Any) -> None:
        users = read_users(file)
        allow_list = save_allow_list(name, reportable_teams(installation), users, by="command line")
        self.stdout.write(f"stored {counted(len(users), 'user')} in allow-list {allow_list}")
