from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from gate.audit.draw import DEFAULT_SIZE, MAX_SIZE, draw_audit, draw_of
from gate.compare.scope import resolve_compare_scope
from pilots.lib.command import GraftCommand, name_argument
from pilots.lib.wording import counted
from pilots.management.options import add_day, add_installations


class Command(GraftCommand):
    help = "Draw a random sample of each bot's findings, for people to grade."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--name", type=name_argument, required=True, help="a name that no audit has")
        add_installations(parser, required=True, help="repeat it for each team")
        add_day(parser, "--since", "pull requests opened from this UTC day", required=True)
        add_day(parser, "--until", "and before this one (today)")
        repeated: dict[str, Any] = {"type": name_argument, "action": "append"}
        add("--bot", default=[], metavar="NAME", help="audit only these bots", **repeated)
        add("--repo", default=[], metavar="OWNER/NAME", help="only these repositories", **repeated)
        add(
            "--size",
            type=int,
            default=DEFAULT_SIZE,
            metavar="N",
            help=f"findings for each bot, up to {MAX_SIZE} ({DEFAULT_SIZE})",
        )
        add("--json", action="store_true", help="print the draw as JSON")

    def handle(self, *, name: str, since: date, until: date | None, **options: Any) -> None:
        scope = resolve_compare_scope(
            installations=options["installation"],
            since=since,
            until=until,
            bots=options["bot"],
            repositories=options["repo"],
        )
        audit = draw_audit(name, scope, options["size"])
        draw = draw_of(audit)
        if options["json"]:
            self.stdout.write(draw.model_dump_json(indent=2))
        else:
            self.stdout.write(
                f"Drew {counted(len(draw.items), 'finding')} for the audit {name}. "
                "Grade them under Grading in the console."
            )
        if audit.incomplete:
            self.stderr.write("Warning: collection is incomplete, so this audit will rank no bot.")
