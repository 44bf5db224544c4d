"""The types of a completeness check: the data needed, each gap, and the job that closes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from pilots.doctor.registry import Action, Remark, warn
from pilots.lib.window import Window
from pilots.models import Installation, Repository

_COMMANDS = {"sync": "pilot sync", "sweep": "pilot sweep-feedback"}


@dataclass(frozen=True)
class Needed:
    """The data that a scope needs. Each finder compares it with what is stored."""

    teams: Mapping[int, Installation]
    repositories: Mapping[int, Repository]
    start: datetime
    end: datetime
    """The window's end or, if that is still to come, a moment shortly before now."""
    window: Window
    allowed: Mapping[int, Collection[int]]
    """By team, the users whose votes count without a role check."""

    def team_of(self, repository_id: int) -> Installation:
        return self.teams[self.repositories[repository_id].installation_id]


class Gap(NamedTuple):
    """One kind of data that one team lacks."""

    code: str
    team: Installation
    begins: datetime
    """A window that ends by this time does not have the gap."""
    fact: str
    remedy: str
    """`{}` stands for the command that does the same as `job`."""
    job: str | None = None
    """The kind of job that closes it, if one can."""
    since: date | None = None
    """The day that the job must go back to."""

    @property
    def remark(self) -> Remark:
        options = f"--since {self.since}" if self.since else ""
        action = Action(_COMMANDS[self.job], self.team.pk, options) if self.job else None
        return warn(self.fact, self.remedy, action)

    @property
    def remedy_text(self) -> str:
        return self.remark._replace(fact="").render()


class Completeness(NamedTuple):
    gaps: Sequence[Gap]
    complete_until: date | None
    """The first day that is incomplete, as an `until`. None if no day is complete."""
