import shlex
from typing import Any

from django.conf import settings
from django.core.management import call_command

from gate.markdown.report import render
from gate.report import build_report
from gate.scope import resolve_scope
from graft.database import describe_database
from graft.demo.fill import fill_pilot, fill_replays
from graft.demo.pilot import PILOT, TEAMS
from pilots.lib.command import GraftCommand, require_database, schema_is_current


class Command(GraftCommand):
    help = "Fill an empty database with a made-up pilot, and print its report."
    needs_database = False

    def handle(self, **options: Any) -> None:
        require_database()
        self.stderr.write(f"Using {describe_database()}")
        if not schema_is_current():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)
        fill_pilot()
        scope = resolve_scope(pilot=PILOT)
        self.stdout.write(render(build_report(scope)))
        folder = settings.GRAFT_DATA_DIR / "demo"
        pack = fill_replays(folder)
        replay = ["graft", "pilot", "run", str(pack), "--repository", str(folder / "repository")]
        self.stderr.write(f"\nThe report again:   graft gate report --pilot {PILOT}")
        teams = " ".join(f"--installation {team.id}" for team in TEAMS)
        self.stderr.write(f"Its bots compared:  graft compare {teams} --since {scope.window.since}")
        self.stderr.write(f"A made-up replay:   {shlex.join(replay)}")
