from typing import Any

from django.core.management.base import CommandParser

from pilots.doctor.diagnosis import diagnose
from pilots.doctor.registry import CheckStatus
from pilots.lib.command import GraftCommand, name_argument
from pilots.lib.errors import CheckFailed, UsageError
from pilots.management.options import add_installation
from pilots.models import Installation


class Command(GraftCommand):
    help = "Check a team's pilot, from the database alone, or test its access to GitHub."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installation(parser)
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.add_argument(
            "--live",
            action="store_true",
            help="instead, send GitHub each kind of query once, and print a report that is safe "
            "to share",
        )
        parser.add_argument(
            "--repo",
            type=name_argument,
            metavar="OWNER/NAME",
            help="the repository for --live (default: the one with the newest pull request)",
        )

    def handle(
        self, *, installation: int, json: bool, live: bool, repo: str | None, **options: Any
    ) -> None:
        if repo and not live:
            raise UsageError("--repo needs --live")
        team = Installation.objects.by_id(installation)
        if failed := self._live(team, repo or "", json) if live else self._stored(team, json):
            raise CheckFailed(f"failed: {', '.join(failed)}")

    def _live(self, team: Installation, repository: str, json: bool) -> list[str]:
        from pilots.doctor.live import check_live  # loads requests and jwt, which are slow

        report = check_live(team, repository)
        if json:
            self.write_json(report.model_dump())
        else:
            self.stdout.write(str(report))
        return report.failed

    def _stored(self, team: Installation, json: bool) -> list[str]:
        diagnosis = diagnose(team)
        if json:
            self.write_json(diagnosis.model_dump())
        else:
            for check in diagnosis.checks:
                self.stdout.write(f"{check.status:6}{check.id:14}{check.detail}")
        return [check.id for check in diagnosis.checks if check.status == CheckStatus.FAIL]
