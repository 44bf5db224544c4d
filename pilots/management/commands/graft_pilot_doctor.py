from typing import Any

from django.core.management.base import CommandParser

from pilots.doctor.checks import CheckStatus
from pilots.doctor.diagnosis import diagnose
from pilots.lib.command import GraftCommand
from pilots.lib.errors import CheckFailed
from pilots.management.options import add_installation
from pilots.models import Installation


class Command(GraftCommand):
    help = "Check a team's pilot, from the database alone."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        parser.add_argument("--json", action="store_true", help="print JSON")

    def handle(self, *, installation: int, json: bool, **options: Any) -> None:
        diagnosis = diagnose(Installation.objects.by_id(installation))
        if json:
            self.write_json(diagnosis.model_dump())
        else:
            for check in diagnosis.checks:
                self.stdout.write(f"{check.status:6}{check.id:14}{check.detail}")
        if failed := [check.id for check in diagnosis.checks if check.status == CheckStatus.FAIL]:
            raise CheckFailed(f"failed: {', '.join(failed)}")
