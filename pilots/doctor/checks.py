"""What a check is. Each app registers its own, in a module called `doctor_checks`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from django.utils.module_loading import autodiscover_modules

from pilots.models import Installation


class CheckStatus(StrEnum):
    """From best to worst."""

    OK = "OK"
    WARN = "WARN"
    FAIL = "FAIL"


class CheckResult(NamedTuple):
    status: CheckStatus
    detail: str


def ok(fact: str) -> CheckResult:
    return CheckResult(CheckStatus.OK, fact)


def warn(fact: str, remedy: str) -> CheckResult:
    return CheckResult(CheckStatus.WARN, f"{fact} {remedy}")


def fail(fact: str, remedy: str) -> CheckResult:
    return CheckResult(CheckStatus.FAIL, f"{fact} {remedy}")


def warnings(*findings: CheckResult) -> CheckResult:
    """Several warnings as one, so that mending the first does not uncover the next."""
    return CheckResult(CheckStatus.WARN, " ".join(finding.detail for finding in findings))


@dataclass(frozen=True)
class DoctorCheck:
    """`run` reads the database alone, and judges the team as of the time that it is given."""

    position: int
    id: str
    run: Callable[[Installation, datetime], CheckResult]


_checks: dict[str, DoctorCheck] = {}


def register(check: DoctorCheck) -> None:
    _checks[check.id] = check


def doctor_checks() -> list[DoctorCheck]:
    autodiscover_modules("doctor_checks")
    return sorted(_checks.values(), key=lambda check: check.position)
