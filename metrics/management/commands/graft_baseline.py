from datetime import date, timedelta
from typing import Any

from django.core.management.base import CommandParser

from metrics.models.review_time import Period
from metrics.review_time.plan import MAX_REQUESTS, BaselinePlan
from metrics.review_time.schedule import EXAMPLE, Schedule, parse_schedule
from pilots.lib.command import GraftCommand, argument, id_argument
from pilots.lib.errors import NotFound, UsageError
from pilots.lib.terminal import progress_bar
from pilots.lib.window import Window
from pilots.management.options import add_day, add_max_wait
from pilots.models import Repository


class Command(GraftCommand):
    help = "Measure a repository's review time over a period."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--repo", type=str.strip, required=True, metavar="OWNER/NAME")
        add_day(
            parser, "--from", "pull requests opened from this UTC day", dest="since", required=True
        )
        add_day(parser, "--to", "and before this one", dest="until", required=True)
        add(
            "--period",
            type=str.lower,
            choices=Period.values,
            default=Period.BASELINE,
            help="before the pilot (the default), or during it",
        )
        add("--base", type=str.strip, default="", metavar="BRANCH", help="default: every branch")
        add(
            "--max-requests",
            type=id_argument,
            default=MAX_REQUESTS,
            metavar="N",
            help="exit 3 rather than send more (default: %(default)s)",
        )
        add_max_wait(parser)
        add("--dry-run", action="store_true", help="print the figures and store nothing")
        add(
            "--auth",
            type=str.lower,
            choices=["app", "token"],
            default="app",
            help="token is a dry run with GRAFT_BASELINE_GITHUB_TOKEN, and needs no set-up",
        )
        add(
            "--working-hours",
            type=argument(parse_schedule),
            metavar="SCHEDULE",
            help=f"for a dry run, such as '{EXAMPLE}'",
        )
        add("--json", action="store_true", help="print JSON, with each pull request")

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.needs_database = options["auth"] != "token"
        return super().execute(*args, **options)

    def handle(
        self,
        *,
        repo: str,
        since: date,
        until: date,
        period: str,
        base: str,
        max_requests: int,
        max_wait: timedelta,
        dry_run: bool,
        auth: str,
        working_hours: Schedule | None,
        json: bool,
        **options: Any,
    ) -> None:
        # Imported lazily: these load requests and jwt, which would slow `graft --help`.
        from metrics.review_time import baseline, summary

        plan = BaselinePlan(Window(since, until), Period(period), base, max_requests)
        with progress_bar(f"Reading {repo}") as progress:
            if auth == "token":
                run = baseline.dry_run_with_token(
                    repo, plan, schedule=working_hours, max_wait=max_wait, progress=progress
                )
            elif dry_run:
                run = baseline.dry_run(
                    _stored(repo),
                    plan,
                    schedule=working_hours,
                    max_wait=max_wait,
                    progress=progress,
                )
            elif working_hours:
                raise UsageError(
                    "--working-hours is for a dry run: a stored run uses the team's, "
                    "which `graft working-hours` sets"
                )
            else:
                run = baseline.take_run(_stored(repo), plan, max_wait=max_wait, progress=progress)
        if json:
            self.write_json(run.model_dump(mode="json"))
        else:
            self.stdout.write(summary.summarise(run))


def _stored(full_name: str) -> Repository:
    try:
        return Repository.objects.by_name(full_name)
    except NotFound as error:
        raise NotFound(f"{error}: enrol its team, or try it with --auth token") from None
