from datetime import datetime, timedelta

from django.conf import settings

from metrics.models import DailyCounts
from metrics.rollup import VERSION
from pilots.doctor.registry import Action, DoctorCheck, Remark, ok, register, warn
from pilots.models import Installation


def check_rollup(team: Installation, now: datetime) -> list[Remark]:
    yesterday = now.date() - timedelta(days=1)
    rows = DailyCounts.objects.filter(repository__installation=team, rollup_version=VERSION)
    if rows.filter(day=yesterday).exists():
        return [ok(f"{yesterday} is rolled up.")]
    rollup = Action("metrics rollup", team.pk, f"--from {yesterday} --to {now.date()}")
    wait = ", or wait for the scheduled rollup" if settings.GRAFT_METRICS_ROLLUP_CRON else ""
    return [warn(f"{yesterday} is not rolled up.", f"Run {{}}{wait}.", rollup)]


register(DoctorCheck(9, "rollup", check_rollup))
