from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from pilots.lib.command import GraftCommand, day_argument, name_argument
from pilots.lib.errors import Aborted
from pilots.lib.files import write_files
from pilots.lib.terminal import progress_bar
from pilots.lib.window import Window, today
from pilots.management.options import add_limits, limits_in


class Command(GraftCommand):
    help = "Say which review bot is ahead, from what became of its findings."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add(
            "--auth",
            type=str.lower,
            choices=["token"],
            required=True,
            help="read GitHub with GRAFT_BASELINE_GITHUB_TOKEN or GH_TOKEN, with no set-up",
        )
        repeated: dict[str, Any] = {"type": name_argument, "action": "append"}
        add("--repo", required=True, metavar="OWNER/NAME", help="repeat it for each", **repeated)
        day: dict[str, Any] = {"type": day_argument, "metavar": "DATE"}
        add("--since", required=True, help="pull requests opened from this UTC day", **day)
        add("--until", help="and before this one (today)", **day)
        add("--bot", default=[], metavar="NAME", help="compare only these bots", **repeated)
        add("--json", action="store_true", help="print JSON in place of Markdown")
        add(
            "--out",
            type=Path,
            metavar="DIR",
            help="also write compare-<until>.html, .md and .json here",
        )
        add_limits(parser)

    def handle(self, *, since: date, until: date | None, out: Path | None, **options: Any) -> None:
        # These bring in requests and jwt, which `graft --help` should not wait for.
        from gate.compare.from_github import compare_with_token
        from gate.compare.markdown import render_markdown
        from gate.compare.page import render_page

        with progress_bar("Reading pull requests") as progress:
            comparison = compare_with_token(
                options["repo"],
                Window(since, until or today()),
                bots=[name.lower() for name in options["bot"]],
                limits=limits_in(options),
                progress=progress,
            )
        texts = {"md": render_markdown(comparison), "json": comparison.as_json()}
        # Print first, so that a folder that cannot be written does not lose the result.
        self.stdout.write(texts["json" if options["json"] else "md"])
        if out:
            texts["html"] = render_page(comparison)
            write_files({out / comparison.file_name(kind): text for kind, text in texts.items()})
        if comparison.incomplete:
            raise Aborted(f"no bot is ranked: {'; '.join(comparison.incomplete)}")
