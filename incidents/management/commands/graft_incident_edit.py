from argparse import SUPPRESS
from typing import Any
from uuid import UUID

from django.core.management.base import CommandParser

from incidents.editing import edit_incident
from incidents.management.options import TIME_HELP, add_incident_id, parse_number
from pilots.lib.command import GraftCommand, argument, time_argument
from pilots.lib.errors import UsageError
from pilots.models import Repository

FIELDS = ("repository", "culprit_pr", "fix_pr", "occurred_at", "severity")
number_or_none = argument(lambda text: None if text.lower() == "none" else parse_number(text))


class Command(GraftCommand):
    help = "Correct an escaped defect."

    def add_arguments(self, parser: CommandParser) -> None:
        add_incident_id(parser)
        add = parser.add_argument
        number: dict[str, Any] = {"type": number_or_none, "metavar": "N|none", "default": SUPPRESS}
        add("--repo", dest="repository", metavar="OWNER/NAME", default=SUPPRESS)
        add("--pr", dest="culprit_pr", help="the one that caused it", **number)
        add("--fix-pr", help="the one that fixed or reverted it", **number)
        add("--occurred-at", type=time_argument, metavar="TIME", default=SUPPRESS, help=TIME_HELP)
        add("--severity", help="from 1, the worst, to 4", **number)

    def handle(self, *, id: UUID, **options: Any) -> None:
        changes = {name: options[name] for name in FIELDS if name in options}
        if not changes:
            raise UsageError("give --repo, --pr, --fix-pr, --occurred-at or --severity to change")
        if "repository" in changes:
            changes["repository"] = Repository.objects.by_name(changes["repository"])
        self.stdout.write(f"updated incident {edit_incident(id, **changes).pk}")
