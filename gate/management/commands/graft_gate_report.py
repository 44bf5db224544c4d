from functools import partial
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from gate.allow_lists import read_users
from gate.markdown.report import render
from gate.models import TeamBy
from gate.report import build_report
from gate.rule import Verdict
from gate.scope import resolve_scope
from pilots.lib.command import GraftCommand
from pilots.lib.errors import CheckFailed, InsufficientData
from pilots.lib.files import write_files
from pilots.management.options import add_day, add_installations


class Command(GraftCommand):
    help = "Say PASS, FAIL or INSUFFICIENT DATA from reviewers' votes."

    def add_arguments(self, parser: CommandParser) -> None:
        add_installations(
            parser, default=[], help="a team's installation id; repeat it for each team"
        )
        parser.add_argument(
            "--pilot", metavar="NAME", help="take what is not given from this stored pilot"
        )
        parser.add_argument(
            "--bot", metavar="NAME", help="the bot to judge (the only one that has cards)"
        )
        add_day(parser, "--since", "the first UTC day")
        add_day(parser, "--until", "the day after the last (today)")
        allowed = parser.add_mutually_exclusive_group()
        allowed.add_argument(
            "--allow-file", type=Path, metavar="FILE", help="also count these people's votes"
        )
        allowed.add_argument("--allow-list", metavar="NAME", help="the same, from a stored list")
        parser.add_argument(
            "--team-by",
            type=str.lower,
            choices=TeamBy.values,
            help="what counts as a team (installation)",
        )
        parser.add_argument(
            "--out",
            type=Path,
            metavar="DIR",
            help="also write gate-<until>.md and .json here; gate-<until>-<bot> for one of several",
        )
        parser.add_argument("--json", action="store_true", help="print JSON in place of Markdown")
        parser.add_argument(
            "--check", action="store_true", help="exit 1 on FAIL and 4 on INSUFFICIENT DATA"
        )

    def handle(self, *, allow_file: Path | None, out: Path | None, **options: Any) -> None:
        scope = resolve_scope(
            installations=options["installation"],
            since=options["since"],
            until=options["until"],
            allow_list=options["allow_list"],
            allowed=read_users(allow_file) if allow_file else None,
            team_by=options["team_by"] and TeamBy(options["team_by"]),
            pilot=options["pilot"],
            bot=options["bot"],
        )
        report = build_report(scope)
        texts = {"md": render(report), "json": report.as_json()}
        if out:
            name = partial(report.file_name, with_bot=scope.trial.was_chosen)
            write_files({out / name(kind): text for kind, text in texts.items()})
        self.stdout.write(texts["json" if options["json"] else "md"])
        if options["check"] and report.verdict != Verdict.PASS:
            failure = CheckFailed if report.verdict == Verdict.FAIL else InsufficientData
            raise failure(f"the verdict is {report.verdict.label}")
