from typing import Any

from django.core.management.base import CommandParser

from graft.models import TokenScope
from graft.tokens import create_token
from pilots.lib.command import GraftCommand, id_argument, name_argument
from pilots.models import Installation


class Command(GraftCommand):
    help = "Make a token for the REST API, and print it this once."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name", type=name_argument, required=True, help="who will use it")
        parser.add_argument(
            "--scope",
            type=TokenScope,
            choices=TokenScope.values,
            required=True,
            help="write includes read; ingest can only send a bot's events",
        )
        parser.add_argument(
            "--installation",
            type=id_argument,
            metavar="N",
            help="the only team that it can see; ingest needs one",
        )
        parser.add_argument(
            "--bot", metavar="NAME", help="whose events it sends (default: the team's only bot)"
        )

    def handle(
        self, *, name: str, scope: TokenScope, installation: int | None, **options: Any
    ) -> None:
        team = Installation.objects.by_id(installation) if installation else None
        self.stdout.write(create_token(name, scope, team, options["bot"]).secret)
