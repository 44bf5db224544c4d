from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.terminal import progress_bar
from pilots.management.options import add_installation
from pilots.models import Installation
from pilots.purge.operations import (
    Purge,
    begin_purge,
    check_confirmation,
    finish_purge,
    needs_override,
    preview_purge,
)


class Command(GraftCommand):
    help = "Delete all that is stored about a team, for good."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        parser.add_argument(
            "--confirm", required=True, metavar="ACCOUNT", help="the team's account name"
        )
        parser.add_argument("--dry-run", action="store_true", help="count the rows, delete none")
        parser.add_argument(
            "--even-if-active", action="store_true", help="purge even if the App is installed"
        )
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(
        self,
        *,
        installation: int,
        confirm: str,
        dry_run: bool,
        even_if_active: bool,
        json: bool,
        **options: Any,
    ) -> None:
        if dry_run:
            purge = self._preview(installation, confirm, even_if_active)
        else:
            purge = self._purge(installation, confirm, even_if_active)
        if json:
            self.write_json(purge.model_dump(mode="json"))
            return
        for name, count in sorted(purge.counts.items()):
            if count:
                self.stdout.write(f"{count:>11,}  {name.replace('_', ' ')}")
        rows = f"installation {installation}: {sum(purge.counts.values()):,} rows"
        if purge.purged_at:
            self.stdout.write(f"purged {rows}, at {purge.purged_at:%Y-%m-%dT%H:%M:%SZ}")
        else:
            self.stdout.write(f"dry run: would purge {rows}")

    def _preview(self, installation: int, confirm: str, even_if_active: bool) -> Purge:
        team = Installation.objects.by_id(installation)
        check_confirmation(team, confirm)
        if needs_override(team) and not even_if_active:
            self.stderr.write("The installation is active: a real purge needs --even-if-active.")
        return preview_purge(team)

    def _purge(self, installation: int, confirm: str, even_if_active: bool) -> Purge:
        # An interrupted purge may have deleted the team's row, but not yet compacted the database.
        if team := Installation.objects.filter(pk=installation).first():
            begin_purge(team, confirm, even_if_active=even_if_active)
        with progress_bar("Purging") as progress:
            return finish_purge(installation, progress)
