from datetime import datetime
from typing import Any

from django.core.management.base import CommandParser

from incidents.editing import create_incident
from incidents.management.options import TIME_HELP, parse_number
from incidents.models import SEVERITIES
from incidents.operations import add_incident
from pilots.lib.command import GraftCommand, argument, time_argument
from pilots.models import Repository

number_argument = argument(parse_number)


class Command(GraftCommand):
    help = "Record an escaped defect, or fill in one that is recorded."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--repo", required=True, metavar="OWNER/NAME", help="the repository")
        add("--pr", type=number_argument, metavar="N", help="the one that caused it, if known")
        add("--fix-pr", type=number_argument, metavar="N", help="the one that fixed or reverted it")
        add("--occurred-at", type=time_argument, metavar="TIME", help=f"{TIME_HELP} (default: now)")
        add("--severity", type=int, choices=SEVERITIES, help="1 is the worst")
        add("--new", action="store_true", help="add it even if it matches a recorded one")

    def handle(
        self,
        *,
        repo: str,
        pr: int | None,
        fix_pr: int | None,
        occurred_at: datetime | None,
        severity: int | None,
        new: bool,
        **options: Any,
    ) -> None:
        fields: dict[str, Any] = {
            "repository": Repository.objects.by_name(repo),
            "culprit_pr": pr,
            "fix_pr": fix_pr,
            "occurred_at": occurred_at,
            "severity": severity,
        }
        incident, is_new, merged = (
            (create_incident(**fields), True, None) if new else add_incident(**fields)
        )
        self.stdout.write(f"{'added' if is_new else 'updated'} incident {incident.pk}")
        if merged:
            self.stderr.write(f"Incident {merged} had the same culprit, and was merged into it.")
        if incident.counts_from_tomorrow:
            self.stderr.write("Reports end with yesterday, so it counts from tomorrow (UTC).")
