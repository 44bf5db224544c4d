from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand
from pilots.lib.terminal import one_line, progress_bar
from pilots.management.options import add_installation
from pilots.models import Installation
from pilots.purge.notes import shared_notes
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
        parser.add_argument(
            "--clear-notes",
            action="store_true",
            help="also clear the notes on shared reports that do not name the team",
        )
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(
        self,
        *,
        installation: int,
        confirm: str,
        dry_run: bool,
        even_if_active: bool,
        clear_notes: bool,
        json: bool,
        **options: Any,
    ) -> None:
        if dry_run:
            purge = self._preview(installation, confirm, even_if_active, clear_notes)
        else:
            purge = self._purge(installation, confirm, even_if_active, clear_notes)
        if json:
            self.write_json(purge.model_dump(mode="json"))
            return
        for name, count in sorted(purge.counts.items()):
            if count:
                self.stdout.write(f"{count:>11,}  {name.replace('_', ' ')}")
        for name, count in sorted(purge.trimmed.items()):
            fate = "cleared" if name == "notes" else "kept without its part"
            self.stdout.write(f"{count:>11,}  shared {name.replace('_', ' ')}, {fate}")
        for note in purge.notes:
            fate = "cleared" if note.cleared else "kept"
            self.stdout.write(f"note on {note.on} ({fate}): {one_line(note.text)}")
        rows = f"installation {installation}: {sum(purge.counts.values()):,} rows"
        if purge.purged_at:
            self.stdout.write(f"purged {rows}, at {purge.purged_at:%Y-%m-%dT%H:%M:%SZ}")
        else:
            self.stdout.write(f"dry run: would purge {rows}")

    def _preview(
        self, installation: int, confirm: str, even_if_active: bool, clear_notes: bool
    ) -> Purge:
        team = Installation.objects.by_id(installation)
        check_confirmation(team, confirm)
        if needs_override(team) and not even_if_active:
            self.stderr.write("The installation is active: a real purge needs --even-if-active.")
        return preview_purge(team, clear_all_notes=clear_notes)

    def _purge(
        self, installation: int, confirm: str, even_if_active: bool, clear_notes: bool
    ) -> Purge:
        notes = []
        # If the team is already gone, `finish_purge` gives its receipt again.
        if team := Installation.objects.filter(pk=installation).first():
            begin_purge(team, confirm, even_if_active=even_if_active)
            notes = shared_notes(team, clear_all=clear_notes)
        with progress_bar("Purging") as progress:
            purge = finish_purge(installation, progress, clear_all_notes=clear_notes)
        return purge.model_copy(update={"notes": notes})
