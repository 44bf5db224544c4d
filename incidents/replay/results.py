"""A replay's results. The fields are the keys of `pilot.json`."""

from collections import Counter
from datetime import datetime
from decimal import Decimal
from typing import Self

from pydantic import Field, computed_field

from incidents.replay.bundle import GivenFile
from incidents.replay.known_cause import KnownCause
from incidents.replay.report import InvestigationReport
from incidents.replay.status import Status, describe_status
from pilots.lib.stats import wilson
from pilots.lib.validation import Document


class IncidentResult(Document):
    name: str
    status: Status
    reason: str | None = None
    outcome_only: bool = False
    revision: str | None = None
    commit: str | None = None
    attempts: int = 0
    matches: int = 0
    known_cause: KnownCause | None = None
    report: InvestigationReport | None = None
    """Of several attempts, the first that did not match."""
    notes: list[str] = []
    """Warnings that the score may mislead, the same as those of `--check`."""
    given: list[GivenFile] = Field(default=[], exclude=True)

    @property
    def status_text(self) -> str:
        return describe_status(
            self.status,
            outcome_only=self.outcome_only,
            matches=self.matches,
            attempts=self.attempts,
        )


class Summary(Document):
    total: int
    matched: int
    missed: int
    no_report: int
    not_run: int
    outcome_only: int
    sometimes: int
    """Incidents that some attempts matched, and not all."""
    lower: float
    upper: float

    @classmethod
    def of(cls, results: list[IncidentResult]) -> Self:
        counts = Counter(result.status for result in results)
        interval = wilson(counts[Status.MATCHED], len(results))
        return cls(
            total=len(results),
            matched=counts[Status.MATCHED],
            missed=counts[Status.MISSED],
            no_report=counts[Status.NO_REPORT],
            not_run=counts[Status.NOT_RUN],
            outcome_only=sum(result.outcome_only for result in results),
            sometimes=sum(0 < result.matches < result.attempts for result in results),
            lower=interval.lower,
            upper=interval.upper,
        )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def line(self) -> str:
        return (
            f"{self.matched} of {self.total} incidents matched the known cause "
            f"({self.missed} missed, {self.no_report} no report, {self.not_run} not run)"
        ) + (f"; {self.outcome_only} scored on outcome only" if self.outcome_only else "")

    def is_under(self, percent: Decimal) -> bool:
        return self.matched * 100 < percent * self.total


class Replay(Document):
    pack: str
    """The name of the pack's folder."""
    investigator: str
    started_at: datetime
    repeat: int
    hosted: bool
    masked: bool
    interrupted: bool
    summary: Summary
    incidents: list[IncidentResult]
