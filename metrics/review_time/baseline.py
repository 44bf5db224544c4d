"""Read a period's pull requests from GitHub, and time their reviews."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from uuid import uuid4

from django.conf import settings
from django.utils import timezone

from incidents.detection import record_labelled
from metrics.models import ReviewTimeRun
from metrics.review_time import runs
from metrics.review_time.clock import time_review
from metrics.review_time.measurement import Measurement, of_dry_run, of_stored_run
from metrics.review_time.plan import BaselinePlan
from metrics.review_time.schedule import Schedule, parse_schedule
from metrics.review_time.timing import Timing
from pilots.github.auth import InstallationClient, installation_client, personal_client
from pilots.github.client import Client
from pilots.github.errors import GitHubError, Missing, OutOfTime, RateLimited, Unavailable
from pilots.github.history import (
    History,
    HistoryPage,
    has_pulls_against,
    through_graphql,
    through_rest,
)
from pilots.github.limits import IMPATIENT, Limits, page_limits
from pilots.jobs.kinds import Postponed, Skipped, request_deadline, step_deadline
from pilots.jobs.queue import start_job
from pilots.lib.errors import GraftError, NotFound, UsageError
from pilots.lib.ids import parse_full_name
from pilots.lib.terminal import Progress
from pilots.lib.window import Window
from pilots.lib.wording import counted
from pilots.models import Installation, Job, Repository
from pilots.models.work import JobState
from pilots.sync.provenance import author_kind

OUTAGE_WAITS = [timedelta(minutes=minutes) for minutes in (1, 5, 30)]


def take_run(
    repository: Repository, plan: BaselinePlan, *, max_wait: timedelta, progress: Progress
) -> Measurement:
    """Measure and store a period, with its labelled incidents. A run that fails is deleted."""
    _require_readable(repository)
    with _app(repository, plan, max_wait) as client:
        _check_branch(client, repository.full_name, plan.base)
        run = runs.begin_run(repository, plan, uuid4().hex)
        try:
            for batch in _store_pages(client, run):
                progress(_days_read(batch, plan.window), plan.window.days)
        finally:
            runs.abandon_run(run)
    return of_stored_run(run)


def queue_run(repository: Repository, plan: BaselinePlan) -> Job:
    """Queue the run as a job. The finished job's `result["run"]` is the run's id.

    If the same run is under way, return its job: a form that is sent twice must not store two.
    """
    _require_readable(repository)
    if plan.base not in ("", repository.default_branch):
        # If GitHub fails to answer, queue it anyway: the job retries, and stores no empty run.
        with (
            suppress(GitHubError),
            installation_client(repository.installation_id, page_limits()) as app,
        ):
            _check_branch(app, repository.full_name, plan.base)
    arguments = {"repository": repository.pk, **plan.as_arguments()}
    same = Job.objects.filter(kind="baseline", arguments=arguments)
    under_way = same.filter(state__in=[JobState.RUNNING, JobState.WAITING]).first()
    return under_way or start_job("baseline", repository.installation_id, arguments)


def run_baseline_job(job: Job) -> str:
    """Run one step of a baseline job, resuming from the cursor stored on the run."""
    repository = Repository.objects.filter(pk=job.arguments["repository"]).first()
    if repository is None or repository.installation_id != job.installation_id:
        raise Skipped("the repository has left the team")
    plan = BaselinePlan.from_arguments(job.arguments)
    run = runs.begin_run(repository, plan, f"job-{job.pk}-{job.created_at:%Y%m%dT%H%M%S}")
    try:
        if not run.finished_at:
            _step(job, run, plan)
    except RateLimited:
        raise  # The job waits for the limit to end, then resumes the run.
    except GraftError as error:
        if isinstance(error, Unavailable | OutOfTime) and (delay := _wait_after_outage(job, run)):
            raise Postponed(timezone.now() + delay, error) from None
        runs.abandon_run(run)
        raise
    prs = run.prs.count()
    job.result = {"run": run.pk, "prs": prs, "skipped": run.skipped, "requests": run.requests}
    skipped = f", and skipped {run.skipped:,} that GitHub could not return" if run.skipped else ""
    return f"measured {counted(prs, 'pull request')}{skipped}"


def _wait_after_outage(job: Job, run: ReviewTimeRun) -> timedelta | None:
    """Back off further for each outage on the same page. None means give up."""
    earlier = job.checkpoint["outages"] if job.checkpoint.get("cursor") == run.cursor else 0
    job.checkpoint |= {"cursor": run.cursor, "outages": earlier + 1}
    return OUTAGE_WAITS[earlier] if earlier < len(OUTAGE_WAITS) else None


def _step(job: Job, run: ReviewTimeRun, plan: BaselinePlan) -> None:
    deadline = step_deadline()
    _require_readable(run.repository)
    limits = replace(IMPATIENT, max_requests=plan.max_requests, deadline=request_deadline())
    with installation_client(run.repository.installation_id, limits) as client:
        client.requests = run.requests  # the limit is on the whole run
        client.sizes = job.checkpoint.setdefault("sizes", {})
        began_with = run.cursor, dict(client.sizes)
        try:
            for batch in _store_pages(client, run):
                job.show_progress(_days_read(batch, plan.window), plan.window.days)
                if batch.next_cursor and timezone.now() >= deadline:
                    raise Postponed
        except OutOfTime:
            if (run.cursor, client.sizes) == began_with:
                raise
            raise Postponed from None
        finally:
            ReviewTimeRun.objects.filter(pk=run.pk).update(requests=client.requests)


def dry_run(
    repository: Repository,
    plan: BaselinePlan,
    *,
    schedule: Schedule | None,
    max_wait: timedelta,
    progress: Progress,
) -> Measurement:
    """Measure through the App and store nothing. The schedule is the team's unless one is given."""
    _require_readable(repository)
    schedule = schedule or runs.team_schedule(repository.installation_id)
    with _app(repository, plan, max_wait) as client:
        _check_branch(client, repository.full_name, plan.base)
        batches = _read(client, repository, plan.window, plan.base)
        timings, skipped = _time_all(batches, plan.window, schedule, progress)
    return of_dry_run(repository.full_name, plan, schedule, timings, skipped, client.requests)


def dry_run_with_token(
    full_name: str,
    plan: BaselinePlan,
    *,
    schedule: Schedule | None,
    max_wait: timedelta,
    progress: Progress,
) -> Measurement:
    """Measure any repository that the token can see, by GETs alone and with no database."""
    full_name = parse_full_name(full_name)
    with personal_client(Limits(plan.max_requests, max_wait)) as client:
        excluded = settings.GRAFT_METRICS_EXCLUDED_AUTHORS
        batches = through_rest(
            client, full_name, plan.window, base=plan.base, skipped_authors=excluded
        )
        try:
            _check_branch(client, full_name, plan.base)
            timings, skipped = _time_all(batches, plan.window, schedule, progress)
        except Missing:
            raise NotFound(f"GitHub has no repository {full_name} for this token") from None
    return of_dry_run(full_name, plan, schedule, timings, skipped, client.requests)


def _require_readable(repository: Repository) -> None:
    Installation.objects.by_id(repository.installation_id).require_live()
    if repository.removed_at:
        raise UsageError(f"{repository} cannot be read: it was removed from the App")


def _check_branch(client: Client, full_name: str, base: str) -> None:
    if base and not has_pulls_against(client, full_name, base):
        raise UsageError(
            f"{full_name} has never had a pull request against {base}: check the branch's name"
        )


def _app(repository: Repository, plan: BaselinePlan, max_wait: timedelta) -> InstallationClient:
    return installation_client(repository.installation_id, Limits(plan.max_requests, max_wait))


def _read(
    client: InstallationClient, repository: Repository, window: Window, base: str, after: str = ""
) -> Iterator[HistoryPage]:
    client.require("pull_requests", "contents")
    return through_graphql(
        client, repository.pk, repository.full_name, window, base=base, after=after or None
    )


def _store_pages(client: InstallationClient, run: ReviewTimeRun) -> Iterator[HistoryPage]:
    """Resume from the run's cursor, yielding each page after it is committed."""
    schedule = parse_schedule(run.schedule) if run.schedule else None
    for batch in _read(client, run.repository, run.window, run.base, run.cursor):
        for pull in batch.pulls:
            record_labelled(
                run.repository,
                number=pull.number,
                labels=pull.labels,
                body=pull.body or "",
                opened_at=pull.created_at,
            )
        run.requests = client.requests
        run.skipped += batch.skipped
        runs.add_page(run, _time(batch.pulls, schedule), batch.next_cursor)
        yield batch


def _time_all(
    batches: Iterable[HistoryPage], window: Window, schedule: Schedule | None, progress: Progress
) -> tuple[list[Timing], int]:
    """Return the timings, and how many pull requests were skipped."""
    timings, skipped = [], 0
    for batch in batches:
        timings += _time(batch.pulls, schedule)
        skipped += batch.skipped
        progress(_days_read(batch, window), window.days)
    return timings, skipped


def _time(pulls: Iterable[History], schedule: Schedule | None) -> list[Timing]:
    return [
        time_review(
            pull,
            author_kind(pull.author, pull.body or "", pull.commits),
            settings.GRAFT_AGENT_LOGINS,
            schedule,
        )
        for pull in pulls
        if not pull.is_by(settings.GRAFT_METRICS_EXCLUDED_AUTHORS)
    ]


def _days_read(batch: HistoryPage, window: Window) -> int:
    """Measure progress in days, since GitHub cannot count a window's pull requests up front."""
    return min(max((window.end - batch.reached).days, 0), window.days)
