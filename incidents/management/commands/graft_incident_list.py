from typing import Any

from django.core.management.base import CommandParser

from incidents.models import Incident
from incidents.operations import IncidentDocument, list_incidents
from pilots.lib.command import GraftCommand, id_argument
from pilots.lib.markdown import table
from pilots.lib.terminal import one_line
from pilots.models import Installation

HEADER = ["Id", "Occurred (UTC)", "Repository", "Culprit", "Fix", "Severity", "Source"]


class Command(GraftCommand):
    help = "List a team's escaped defects, newest first."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--installation", required=True, type=id_argument, metavar="ID", help="the team"
        )
        parser.add_argument("--json", action="store_true", help="print a JSON array")

    def handle(self, *, installation: int, json: bool, **options: Any) -> None:
        incidents = list_incidents(Installation.objects.by_id(installation))
        if json:
            self.write_json([IncidentDocument.of(row).model_dump(mode="json") for row in incidents])
        elif incidents:
            self.stdout.write(table(HEADER, map(_cells, incidents)))
        else:
            self.stdout.write("no incidents; record one with `graft incident add`")


def _cells(incident: Incident) -> list[object]:
    return [
        incident.pk,
        f"{incident.occurred_at:%Y-%m-%d %H:%M}",
        one_line(incident.repository.full_name),
        f"#{incident.culprit_pr}" if incident.culprit_pr else "unlinked",
        f"#{incident.fix_pr}" if incident.fix_pr else "",
        incident.severity or "",
        incident.source,
    ]
