from typing import Any

from django.core.management.base import CommandParser

from gate.audit.models import Audit
from gate.audit.report import report_audit
from gate.audit.wording import report_markdown
from pilots.lib.command import GraftCommand, name_argument


class Command(GraftCommand):
    help = "Estimate the share of each bot's findings that is worth fixing, from an audit's grades."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--name", type=name_argument, required=True, help="the audit's name")
        parser.add_argument("--json", action="store_true", help="print JSON in place of Markdown")

    def handle(self, *, name: str, **options: Any) -> None:
        report = report_audit(Audit.objects.by_name(name))
        self.stdout.write(
            report.model_dump_json(indent=2) if options["json"] else report_markdown(report)
        )
