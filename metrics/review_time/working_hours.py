"""Set and clear a team's working hours. Stored runs keep the hours that they were taken under."""

from metrics.models import ReviewTimeRun, WorkingHours
from metrics.review_time.records import WorkingHoursRecord
from metrics.review_time.runs import team_schedule
from metrics.review_time.schedule import Schedule
from pilots.models import Installation
from pilots.records.store import store_records


def set_schedule(team: Installation, schedule: Schedule) -> None:
    team.require_enrolled()
    store_records([WorkingHoursRecord(installation=team.pk, schedule=str(schedule))])


def clear_schedule(team: Installation) -> None:
    WorkingHours.objects.filter(installation=team).delete()


def runs_under_other_hours(team: Installation) -> int:
    """How many of the team's runs could not be compared with one taken now."""
    runs = ReviewTimeRun.objects.finished().filter(repository__installation=team)
    return runs.exclude(schedule=str(team_schedule(team.pk) or "")).count()
