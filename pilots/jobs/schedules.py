"""Keep the stored schedules in line with the `GRAFT_*_CRON` settings."""

from django.conf import settings
from django.db import transaction

from pilots.jobs.broker import Schedule
from pilots.jobs.kinds import job_kinds
from pilots.jobs.queue import start_job

STARTER = "pilots.jobs.schedules.start_scheduled"


def wanted_schedules() -> dict[str, str]:
    """The cron expression of each kind of job that has one and is not `off`."""
    return {
        kind.name: cron
        for kind in job_kinds().values()
        if kind.cron_setting and (cron := getattr(settings, kind.cron_setting))
    }


def missing_schedules() -> list[str]:
    stored = Schedule.objects.filter(func=STARTER).exclude(repeats=0)
    return sorted(wanted_schedules().keys() - set(stored.values_list("name", flat=True)))


@transaction.atomic
def set_schedules() -> None:
    """Store the schedules. An unchanged one keeps its next run, so a restart skips nothing."""
    missing = wanted_schedules()
    for schedule in Schedule.objects.filter(func=STARTER).order_by("pk"):
        if schedule.repeats and missing.get(schedule.name) == schedule.cron:
            del missing[schedule.name]
        else:
            schedule.delete()  # Editing its expression would leave the old next run in place.
    for name, cron in missing.items():
        Schedule.objects.create(
            name=name, func=STARTER, args=repr(name), schedule_type=Schedule.CRON, cron=cron
        )


def start_scheduled(name: str) -> None:
    """Queue a kind's job, once for each team if the kind is per team."""
    kind = job_kinds()[name]
    if kind.needs_github and not has_github_app():
        return
    for team in kind.teams().values_list("pk", flat=True) if kind.per_team else [None]:
        start_job(name, team)


def has_github_app() -> bool:
    return bool(settings.GITHUB_APP_ID and settings.GITHUB_APP_PRIVATE_KEY_PATH)
