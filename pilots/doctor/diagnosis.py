"""Run every check on one team."""

from datetime import datetime

from django.utils import timezone
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from pilots.doctor.registry import CheckStatus, Remark, doctor_checks
from pilots.lib.validation import Document
from pilots.models import Installation


class Check(Document):
    """One check's result. Unless the status is OK, `detail` ends with what to do next."""

    id: str
    status: CheckStatus
    detail: str
    remarks: SkipJsonSchema[list[Remark]] = Field(exclude=True)


class Diagnosis(Document):
    checks: list[Check]

    @property
    def status(self) -> CheckStatus:
        return _worst(self.checks)


def diagnose(team: Installation, now: datetime | None = None) -> Diagnosis:
    now = now or timezone.now()
    checks = []
    for check in doctor_checks():
        remarks = check.run(team, now)
        detail = " ".join(remark.render() for remark in remarks)
        checks.append(Check(id=check.id, status=_worst(remarks), detail=detail, remarks=remarks))
    return Diagnosis(checks=checks)


def _worst(results: list[Check] | list[Remark]) -> CheckStatus:
    return max((result.status for result in results), key=list(CheckStatus).index)
