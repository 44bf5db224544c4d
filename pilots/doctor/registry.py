"""The registry of doctor checks. Each app adds its own, in a module called `doctor_checks`."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from pilots.lib.registries import load_registrations
from pilots.models import Installation


class CheckStatus(StrEnum):
    """A check's result. The members are ordered from best to worst."""

    OK = "OK"
    WARN = "WARN"
    FAIL = "FAIL"


class Action(NamedTuple):
    """A `graft` command to run for a team. A page shows the matching button in its place."""

    command: str
    installation: int
    options: str = ""

    def __str__(self) -> str:
        line = f"graft {self.command} --installation {self.installation} {self.options}"
        return f"`{line.strip()}`"


class LeaveOut(NamedTuple):
    """An offer to switch a bot off in these repositories. A page shows it as a button."""

    bot: str
    repositories: list[int]


class Remark(NamedTuple):
    """A fact about a team and, unless it is OK, a remedy. `{}` in the remedy marks the action."""

    status: CheckStatus
    fact: str
    remedy: str = ""
    action: Action | None = None
    offer: LeaveOut | None = None
    job: int | None = None
    """The id of the job that it is about, which a page links to."""

    def render(self, name: Callable[[Action], str] = str) -> str:
        remedy = self.remedy.format(name(self.action)) if self.action else self.remedy
        return f"{self.fact} {remedy}".strip()


ok = partial(Remark, CheckStatus.OK)
warn = partial(Remark, CheckStatus.WARN)
fail = partial(Remark, CheckStatus.FAIL)


@dataclass(frozen=True)
class DoctorCheck:
    """A check. `run` lists a team's faults at a given time, from the database alone."""

    position: int
    id: str
    run: Callable[[Installation, datetime], list[Remark]]


_checks: dict[str, DoctorCheck] = {}


def register(check: DoctorCheck) -> None:
    _checks[check.id] = check


def doctor_checks() -> list[DoctorCheck]:
    load_registrations("doctor_checks")
    return sorted(_checks.values(), key=lambda check: check.position)
