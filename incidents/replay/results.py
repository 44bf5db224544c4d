"""A replay's results. The fields are the keys of `pilot.json`."""

from collections import Counter
from datetime import datetime
from decimal import Decimal
from typing import Self

from pydantic import Field, computed_field

from incidents.replay.baselines import BASELINES, COMMONEST_ANSWER, commonest_answer_matches
from incidents.replay.bundle import GivenFile
from incidents.replay.known_cause import KnownCause
from incidents.replay.report import InvestigationReport
from incidents.replay.significance import BaselineScore, best_baseline
from incidents.replay.status import NO_SANDBOX, MissKind, Status, describe_status
from pilots.lib.stats import wilson
from pilots.lib.validation import Document


class IncidentResult(Document):
    name: str
    status: Status
    reason: str | None = None
    miss_kinds: list[MissKind] = []
    outcome_only: bool = False
    first_file_right: bool | None = None
    """Whether every attempt put a cited file first. None if the known cause cites no file."""
    confidently_wrong: bool = False
    """Whether an attempt named a cause, and missed."""
    abstained: bool = False
    """Whether an attempt said INSUFFICIENT_EVIDENCE or ESCALATED, rightly or not."""
    matched_by_baselines: list[str] = []
    seconds: float | None = None
    """The investigator's time, over all attempts."""
    tokens: int | None = None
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
    # These four are None in a `pilot.json` of release 0.1.0.
    with_files: int | None = None
    """Scored incidents whose known cause cites a file, which `first_file_right` is out of."""
    first_file_right: int | None = None
    confidently_wrong: int | None = None
    abstained: int | None = None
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
            with_files=sum(result.first_file_right is not None for result in results),
            first_file_right=sum(bool(result.first_file_right) for result in results),
            confidently_wrong=sum(result.confidently_wrong for result in results),
            abstained=sum(result.abstained for result in results),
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
    sandboxed: bool | None = None
    """Whether the command ran in a sandbox. None for an investigator that runs no command."""
    interrupted: bool
    summary: Summary
    baselines: list[BaselineScore] = []
    incidents: list[IncidentResult]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def beats_baselines(self) -> bool:
        best = best_baseline(self.baselines)
        return best is not None and best.is_beaten

    @property
    def remarks(self) -> list[str]:
        """The sentences that go beside the match rate."""
        summary, best = self.summary, best_baseline(self.baselines)
        return [
            f"Right at the first file: {summary.first_file_right} of {summary.with_files}. "
            f"Confidently wrong: {summary.confidently_wrong}. Abstained: {summary.abstained}.",
            *([best.verdict] if best else []),
            *([NO_SANDBOX] if self.sandboxed is False else []),
        ]


def with_commonest_answer(results: list[IncidentResult]) -> list[IncidentResult]:
    """Add that baseline's matches, if it does better than every baseline that names files."""
    guessed = commonest_answer_matches({r.name: r.known_cause for r in results if r.known_cause})
    if len(guessed) <= max(score.matched for score in score_baselines(results)):
        return results
    return [
        result.model_copy(
            update={"matched_by_baselines": [*result.matched_by_baselines, COMMONEST_ANSWER]}
        )
        if result.name in guessed
        else result
        for result in results
    ]


def score_baselines(results: list[IncidentResult]) -> list[BaselineScore]:
    matched = {result.name for result in results if result.status is Status.MATCHED}
    scores = []
    matching = [name for result in results for name in result.matched_by_baselines]
    for name in dict.fromkeys([*BASELINES, *matching]):
        guessed = {result.name for result in results if name in result.matched_by_baselines}
        wins, losses = len(matched - guessed), len(guessed - matched)
        scores.append(BaselineScore(name=name, matched=len(guessed), wins=wins, losses=losses))
    return scores
