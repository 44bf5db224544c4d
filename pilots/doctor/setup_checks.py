"""Check that the console can reach a team, and that its background work is running."""

from datetime import datetime, timedelta

from django.db.models import Count, Max, Q

from pilots.doctor.registry import Action, Remark, fail, ok, warn
from pilots.github.permissions import missing_permissions
from pilots.jobs.advice import unresolved
from pilots.jobs.causes import INCOMPLETE, cause_named
from pilots.jobs.runner import PENDING
from pilots.jobs.schedules import has_github_app, missing_schedules, wanted_schedules
from pilots.jobs.workers import last_heartbeat
from pilots.lib.wording import counted, listed, moment
from pilots.models import Change, Installation, Job
from pilots.models.teams import InstallationState, RepositorySelection
from pilots.models.work import JobState
from pilots.purge.job import PURGE

SILENCE_FAILS = timedelta(days=7)
SILENCE_WARNS = timedelta(hours=72)
LONGEST_WAIT = timedelta(hours=1)
MOST_FAILED_JOBS = 10
# While every worker is in a long step, the heartbeat pauses for up to twice the job time-out.
HEARTBEAT_WARNS = timedelta(minutes=15)


def check_installation(team: Installation, now: datetime) -> list[Remark]:
    purge = Action("pilot purge", team.pk, f"--confirm {team.account}")
    sync = Action("pilot sync", team.pk)
    if team.is_being_purged:
        return [fail(f"{team} is being purged.", "If the purge has stopped, run {}.", purge)]
    if team.state == InstallationState.DELETED:
        return [fail(f"The App was uninstalled from {team}.", "To delete its data, run {}.", purge)]
    if team.state == InstallationState.SUSPENDED:
        remedy = "Have an owner unsuspend it on GitHub, then run {}."
        return [fail(f"The App is suspended on {team}.", remedy, sync)]

    found = []
    if not team.has_enrolled:
        enrol = Action("pilot enrol", team.pk)
        found.append(warn(f"{team} is not enrolled, so nothing is read.", "Run {}.", enrol))
    if team.repository_selection == RepositorySelection.ALL:
        remedy = "On GitHub, select only those in the pilot, then run {}."
        found.append(warn("The App is installed on all repositories.", remedy, sync))
    if team.permissions is not None and (missing := missing_permissions(team.permissions)):
        remedy = "Add it in the App's settings, have an owner accept the change, then run {}."
        found.append(warn(f"The App lacks read access to {listed(missing)}.", remedy, sync))
    return found or [ok(f"{team} is active.")]


def check_repositories(team: Installation, now: datetime) -> list[Remark]:
    if active := team.repositories.active().count():
        return [ok(f"{active:,} active.")]
    sync = Action("pilot sync", team.pk)
    return [fail("No repository is active.", "Give the App one on GitHub, then run {}.", sync)]


def check_deliveries(team: Installation, now: datetime) -> list[Remark]:
    if team.made_up:
        return [ok("Made-up data is never synced.")]
    delivered_at = team.deliveries.aggregate(latest=Max("received_at"))["latest"]
    heard_at = max(filter(None, (delivered_at, team.synced_at)), default=None)
    sync = Action("pilot sync", team.pk)
    remedy = "Run {}, and check the App's webhook on GitHub."
    if not has_github_app():
        remedy = f"Have an operator set GITHUB_APP_ID and GITHUB_APP_PRIVATE_KEY_PATH. {remedy}"
    if heard_at is None or heard_at < now - SILENCE_FAILS:
        return [fail("No delivery or sync in 7 days.", remedy, sync)]

    found = []
    if heard_at < now - SILENCE_WARNS:
        found.append(warn("No delivery or sync in 72 hours.", remedy, sync))
    overdue = now - LONGEST_WAIT
    if jobs := team.jobs.filter(state__in=PENDING, due_at__lt=overdue).count():
        remedy = "Have an operator check that the workers are running, or raise GRAFT_JOB_WORKERS."
        found.append(warn(f"Waiting for over an hour: {counted(jobs, 'job')}.", remedy))
    changes = Change.objects.filter(repository__in=team.repositories.active())
    if unread := changes.filter(read_due_at__lt=overdue).count():
        fact = f"Unread for over an hour: {counted(unread, 'pull request')}."
        found.append(warn(fact, "Run {} to see why.", sync))
    return found or [ok(f"Last delivery or sync: {moment(heard_at)}.")]


def check_jobs(team: Installation, now: datetime) -> list[Remark]:
    """Count recent failures that no later success has made good.

    A job with no team, such as `discover`, counts for every team.
    """
    concerned = Q(installation=team) | Q(installation=None) & ~Q(kind=PURGE.name)
    recent = Job.objects.filter(
        concerned, state=JobState.FAILED, finished_at__gte=now - timedelta(hours=24)
    )
    failed = unresolved(recent, team)
    by_kind = dict(failed.values_list("kind").annotate(count=Count("*")).order_by("-count", "kind"))
    latest = failed.order_by("finished_at").last() if by_kind else None
    if latest is None:
        return [ok("No job has failed in 24 hours without a later success.")]
    total = sum(by_kind.values())
    names = listed([f"{kind} ({count:,})" for kind, count in by_kind.items()])
    fact = f"{counted(total, 'job')} failed in 24 hours: {names}."
    remedy = f"The latest is {latest}: {latest.outcome.rstrip('.')}."
    remedy += f" {cause_named(latest.cause).remedy}"
    # Incomplete jobs only warn: one unreadable pull request makes every sync incomplete.
    is_failing = failed.exclude(cause=INCOMPLETE.code).count() > MOST_FAILED_JOBS
    return [(fail if is_failing else warn)(fact, remedy, job=latest.pk)]


def check_crons(team: Installation, now: datetime) -> list[Remark]:
    found = []
    if missing := missing_schedules():
        remedy = "Have an operator restart the server, which sets the schedules."
        found.append(warn(f"No schedule for {listed(missing)}.", remedy))
    beat_at = last_heartbeat()
    if beat_at is None or beat_at < now - HEARTBEAT_WARNS:
        since = f"since {moment(beat_at)}" if beat_at else "lately"
        remedy = "Have an operator start the server with its workers."
        found.append(warn(f"No worker has run a job {since}.", remedy))
    scheduled = listed(sorted(wanted_schedules())) or "nothing"
    return found or [ok(f"Workers are running. Scheduled: {scheduled}.")]
