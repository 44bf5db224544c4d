from datetime import datetime
from typing import Any

from django.core.management.base import CommandParser

from incidents.models import SEVERITIES
from incidents.operations import add_incident
from pilots.lib.command import GraftCommand, argument, time_argument
from pilots.lib.ids import parse_id
from pilots.models import Repository

number_argument = argument(lambda text: parse_id(text.strip().removeprefix("#")))


class Command(GraftCommand):
    help = "Record an escaped defect, or fill in one that is recorded."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--repo", required=True, metavar="OWNER/NAME", help="the repository")
        parser.add_argument(
            "--pr", required=True, type=number_argument, metavar="N", help="the one that caused it"
        )
        parser.add_argument(
            "--fix-pr", type=number_argument, metavar="N", help="the one that fixed or reverted it"
        )
        parser.add_argument(
            "--occurred-at",
            type=time_argument,
            metavar="TIME",
            help="a date, or an ISO 8601 time with a zone (default: now)",
        )
        parser.add_argument("--severity", type=int, choices=SEVERITIES, help="1 is the worst")

    def handle(
        self,
        *,
        repo: str,
        pr: int,
        fix_pr: int | None,
        occurred_at: datetime | None,
        severity: int | None,
        **options: Any,
    ) -> None:
        incident, is_new = add_incident(
            Repository.objects.by_name(repo),
            pr,
            fix_pr=fix_pr,
            occurred_at=occurred_at,
            severity=severity,
        )
        self.stdout.write(f"{'added' if is_new else 'updated'} incident {incident.pk}")
