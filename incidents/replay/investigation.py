"""Run one investigation: the first request, the retry, and the time limit."""

import time
from dataclasses import dataclass

from incidents.replay.deadline import Deadline, TimeLimitReached
from incidents.replay.investigators.base import Investigator, NoReport, Trace
from incidents.replay.report import InvestigationReport
from incidents.replay.score import Miss
from incidents.replay.status import MissKind
from incidents.replay.workspace import Workspace
from pilots.lib.errors import GraftError
from pilots.lib.terminal import one_line


@dataclass(frozen=True)
class Attempt:
    answer: InvestigationReport | Miss
    """The report, or why there is none."""
    seconds: float
    tokens: int | None

    @property
    def report(self) -> InvestigationReport | None:
        return None if isinstance(self.answer, Miss) else self.answer


def attempt_incident(
    investigator: Investigator, workspace: Workspace, timeout: float, trace: Trace
) -> Attempt:
    started = time.monotonic()
    answer: InvestigationReport | Miss
    try:
        answer = _unmasked(_ask_twice(investigator, workspace, Deadline(timeout), trace), workspace)
    except NoReport as error:
        answer = _failure(MissKind.NO_VALID_REPORT, str(error))
    except TimeLimitReached:
        answer = _failure(
            MissKind.TIMED_OUT, f"the time limit of {timeout:g} s ran out (--timeout)"
        )
    except GraftError as error:
        answer = _failure(MissKind.NOT_STARTED, str(error))
    except Exception as error:  # one incident's crash must not cost the others their results
        reason = f"the investigator failed: {type(error).__name__}: {error}"
        answer = _failure(MissKind.NO_VALID_REPORT, reason)
    return Attempt(answer, time.monotonic() - started, sum(workspace.token_counts) or None)


def _failure(kind: MissKind, reason: str) -> Miss:
    return Miss(kind, one_line(reason)[:1000])


def _ask_twice(
    investigator: Investigator, workspace: Workspace, deadline: Deadline, trace: Trace
) -> InvestigationReport:
    def indented(line: str) -> None:
        trace(f"    {one_line(line)[:300]}")

    with investigator.open(workspace, deadline, indented) as ask:
        try:
            return ask(None)
        except NoReport as error:
            trace(f"  asking once more: {one_line(str(error))}")
            return ask(str(error))


def _unmasked(report: InvestigationReport, workspace: Workspace) -> InvestigationReport:
    """Put the real values back in a report, so that its paths can be scored."""

    def restore(text: str | None) -> str | None:
        # A log that was not UTF-8 leaves surrogates in a value, which JSON cannot hold.
        return text and workspace.unmask(text).encode(errors="replace").decode()

    files = [
        file.model_copy(update={"path": restore(file.path), "why": restore(file.why)})
        for file in report.files
    ]
    return report.model_copy(
        update={
            "cause": restore(report.cause),
            "files": files,
            "settles": [restore(line) for line in report.settles],
            "no_action": restore(report.no_action),
        }
    )
