"""Runs every check on one team."""

from datetime import datetime

from django.utils import timezone

from pilots.doctor.checks import CheckStatus, doctor_checks
from pilots.lib.validation import Document
from pilots.models import Installation


class Check(Document):
    """Unless the status is OK, the detail ends with what to do next."""

    id: str
    status: CheckStatus
    detail: str


class Diagnosis(Document):
    checks: list[Check]

    @property
    def status(self) -> CheckStatus:
        """The worst of them."""
        return max((check.status for check in self.checks), key=list(CheckStatus).index)


def diagnose(team: Installation, now: datetime | None = None) -> Diagnosis:
    now = now or timezone.now()
    return Diagnosis(
        checks=[Check(id=check.id, **check.run(team, now)._asdict()) for check in doctor_checks()]
    )
