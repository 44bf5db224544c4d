from datetime import date
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from gate.compare.document import BotComparison
from gate.compare.markdown import render_markdown
from gate.compare.page import render_page
from gate.compare.scope import resolve_compare_scope
from gate.compare.stored import compare_stored
from pilots.lib.command import GraftCommand, id_argument, name_argument
from pilots.lib.errors import Aborted, UsageError
from pilots.lib.files import write_files
from pilots.lib.terminal import progress_bar
from pilots.lib.window import Window, today
from pilots.management.options import add_day, add_limits, limits_in


class Command(GraftCommand):
    help = "Say which review bot is ahead, from what became of its findings."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument(
            "--installation",
            type=id_argument,
            action="append",
            metavar="N",
            help="use this team's stored findings; repeat it for each team",
        )
        source.add_argument(
            "--auth",
            type=str.lower,
            choices=["token"],
            help="read GitHub with GRAFT_BASELINE_GITHUB_TOKEN or GH_TOKEN, with no set-up",
        )
        repeated: dict[str, Any] = {"type": name_argument, "action": "append"}
        add("--repo", default=[], metavar="OWNER/NAME", help="repeat it for each", **repeated)
        add_day(parser, "--since", "pull requests opened from this UTC day", required=True)
        add_day(parser, "--until", "and before this one (today)")
        add("--bot", default=[], metavar="NAME", help="compare only these bots", **repeated)
        add("--json", action="store_true", help="print JSON in place of Markdown")
        add(
            "--out",
            type=Path,
            metavar="DIR",
            help="also write compare-<until>.html, .md and .json here",
        )
        add_limits(parser)

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.needs_database = not options["auth"]
        return super().execute(*args, **options)

    def handle(self, *, since: date, until: date | None, out: Path | None, **options: Any) -> None:
        if options["auth"]:
            comparison = _with_token(Window(since, until or today()), options)
        else:
            scope = resolve_compare_scope(
                installations=options["installation"],
                since=since,
                until=until,
                bots=options["bot"],
                repositories=options["repo"],
            )
            comparison = compare_stored(scope)
        texts = {"md": render_markdown(comparison), "json": comparison.as_json()}
        # Print first, so that a folder that cannot be written does not lose the result.
        self.stdout.write(texts["json" if options["json"] else "md"])
        if out:
            texts["html"] = render_page(comparison)
            write_files({out / comparison.file_name(kind): text for kind, text in texts.items()})
        if comparison.incomplete and options["auth"]:
            raise Aborted(f"no bot is ranked: {'; '.join(comparison.incomplete)}")


def _with_token(window: Window, options: dict[str, Any]) -> BotComparison:
    # This brings in requests and jwt, which `graft --help` should not wait for.
    from gate.compare.from_github import compare_with_token

    if not options["repo"]:
        raise UsageError("--auth token needs at least one --repo")
    with progress_bar("Reading pull requests") as progress:
        return compare_with_token(
            options["repo"],
            window,
            bots=[name.lower() for name in options["bot"]],
            limits=limits_in(options),
            progress=progress,
        )
