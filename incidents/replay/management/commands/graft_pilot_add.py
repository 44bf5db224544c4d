from typing import Any

from django.core.management.base import CommandParser

from incidents.replay.add import add_incident
from incidents.replay.check import check_incident
from incidents.replay.management.arguments import add_repositories, path_argument
from incidents.replay.pack import KNOWN_CAUSE
from incidents.replay.repositories import open_repositories
from pilots.lib.command import GraftCommand, name_argument


class Command(GraftCommand):
    help = "Add a solved incident to a pack, from its fix and its evidence."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "pack",
            type=path_argument,
            metavar="PACK",
            help="the pack's folder; it is made if need be",
        )
        add("name", type=name_argument, metavar="NAME", help="the incident's name in the results")
        add("--fix", required=True, metavar="COMMIT", help="the commit that fixed the incident")
        add("--revision", metavar="REV", help="what was running (default: the fix's parent)")
        add(
            "--evidence",
            type=path_argument,
            action="extend",
            nargs="+",
            required=True,
            metavar="FILE",
            help="files or folders from before the cause was known",
        )
        add_repositories(parser)

    def handle(self, **options: Any) -> None:
        repositories = open_repositories(options["repository"])
        incident, known = add_incident(
            options["pack"],
            options["name"],
            repositories,
            fix=options["fix"],
            revision=options["revision"],
            evidence=options["evidence"],
        )
        self.stdout.write(f"Added {incident.name}, at revision {incident.read_revision()[:12]}.")
        self.stdout.write(f"A report must name {' or '.join(known.cites or known.cites_any)}.")
        self.stdout.write(f"Confirm the cause in {incident.folder / KNOWN_CAUSE}")
        for note in check_incident(incident, repositories).notes:
            self.stdout.write(f"note: {note}")
