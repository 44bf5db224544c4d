"""Replay a pack: investigate each incident, and only then read its known cause."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from incidents.replay.bundle import GivenFile
from incidents.replay.check import check_incident
from incidents.replay.deadline import Deadline, OutOfTime
from incidents.replay.folders import make_out_folder, require_apart
from incidents.replay.investigators.base import Investigator, NoReport, Trace, no_trace
from incidents.replay.known_cause import KnownCause, read_known_cause
from incidents.replay.masking import Masker
from incidents.replay.pack import KNOWN_CAUSE, Pack, PackIncident
from incidents.replay.privacy import Privacy
from incidents.replay.render import write_replay
from incidents.replay.report import InvestigationReport
from incidents.replay.repository import GitRepository
from incidents.replay.results import IncidentResult, Replay, Summary
from incidents.replay.score import disagreements
from incidents.replay.status import Status
from incidents.replay.workspace import Workspace, prepared_workspace
from pilots.lib.errors import GraftError, UsageError
from pilots.lib.terminal import one_line, terminal_safe

DEFAULT_TIMEOUT = 900
PATTERN_SECONDS = 5.0


@dataclass(frozen=True)
class ReplayPlan:
    pack: Pack
    repository: GitRepository
    investigator: Investigator
    privacy: Privacy = field(default_factory=Privacy)
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for one investigation, its second request included."""
    repeat: int = 1
    trace: Trace = no_trace


@dataclass(frozen=True)
class _Attempt:
    given: list[GivenFile]
    report: InvestigationReport | None = None
    failure: str = ""


def replay_pack(plan: ReplayPlan, out: Path | None = None) -> tuple[Replay, Path]:
    """Run every incident and write the results. Returns them, and the folder that they are in.

    Ctrl-C ends the run early with `interrupted` set. Call it from the main thread.
    """
    started = datetime.now(UTC).replace(microsecond=0)
    plan.privacy.require_consent(plan.investigator)
    require_apart(plan.pack, plan.repository)
    folder = make_out_folder(out, plan.pack, plan.repository, started)

    incidents = plan.pack.incidents
    results: list[IncidentResult] = []
    try:
        for number, incident in enumerate(incidents, 1):
            plan.trace(f"[{number}/{len(incidents)}] {incident.name}")
            results.append(result := _replay_incident(plan, incident))
            plan.trace(f"  {result.status_text}" + (f": {result.reason}" if result.reason else ""))
            for note in result.notes:
                plan.trace(f"  note: {note}")
    except KeyboardInterrupt:
        pass
    unfinished = incidents[len(results) :]
    results += [
        IncidentResult(name=incident.name, status=Status.NOT_RUN, reason="interrupted")
        for incident in unfinished
    ]
    replay = Replay(
        pack=terminal_safe(plan.pack.folder.name),
        investigator=plan.investigator.name,
        started_at=started,
        repeat=plan.repeat,
        hosted=plan.privacy.is_hosted(plan.investigator),
        masked=plan.privacy.masks(plan.investigator),
        interrupted=bool(unfinished),
        summary=Summary.of(results),
        incidents=results,
    )
    write_replay(replay, folder)
    return replay, folder


def _replay_incident(plan: ReplayPlan, incident: PackIncident) -> IncidentResult:
    result = IncidentResult(name=incident.name, status=Status.NOT_RUN)
    try:
        incident.require_complete()
        revision = incident.read_revision()
        result = result.model_copy(update={"revision": revision})
        commit = plan.repository.resolve(revision)
        attempts = [_attempt(plan, incident, commit) for _ in range(plan.repeat)]
        result = result.model_copy(
            update={"commit": commit, "report": attempts[0].report, "given": attempts[0].given}
        )
        result = _scored(result, attempts, read_known_cause(incident))
        return result.model_copy(update={"notes": check_incident(incident, plan.repository).notes})
    except (GraftError, OSError) as error:
        return result.model_copy(update={"reason": one_line(str(error))})


def _attempt(plan: ReplayPlan, incident: PackIncident, commit: str) -> _Attempt:
    masks = plan.privacy.masks(plan.investigator)
    masker = Masker(plan.privacy.identifiers) if masks else None
    with prepared_workspace(plan.repository, commit, incident, masker) as workspace:
        plan.trace(f"  cloned {commit[:12]}; evidence files: {len(workspace.given)}")
        for file in workspace.given:
            if file.withheld:
                plan.trace(f"  withheld {file.name}: {file.withheld}")
        try:
            return _Attempt(workspace.given, _unmasked(_investigate(plan, workspace), workspace))
        except NoReport as error:
            failure = str(error)
        except OutOfTime:
            failure = f"the time limit of {plan.timeout:g} s ran out (--timeout)"
        except GraftError:
            raise
        except Exception as error:  # one incident's crash must not cost the others their results
            failure = f"the investigator failed: {type(error).__name__}: {error}"
        return _Attempt(workspace.given, failure=one_line(failure)[:1000])


def _investigate(plan: ReplayPlan, workspace: Workspace) -> InvestigationReport:
    def trace(line: str) -> None:
        plan.trace(f"    {one_line(line)[:300]}")

    with plan.investigator.open(workspace, Deadline(plan.timeout), trace) as ask:
        try:
            return ask(None)
        except NoReport as error:
            plan.trace(f"  asking once more: {one_line(str(error))}")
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


def _scored(
    result: IncidentResult, attempts: Sequence[_Attempt], known: KnownCause
) -> IncidentResult:
    """Score the attempts. All must match; otherwise the result shows the first that failed."""
    failures = [(attempt, fault) for attempt in attempts if (fault := _fault(attempt, known))]
    shown, reason = failures[0] if failures else (attempts[0], None)
    failed = Status.MISSED if shown.report else Status.NO_REPORT
    return result.model_copy(
        update={
            "status": failed if failures else Status.MATCHED,
            "reason": reason,
            "outcome_only": known.outcome_only and not failures,
            "attempts": len(attempts),
            "matches": len(attempts) - len(failures),
            "known_cause": known,
            "report": shown.report,
        }
    )


def _fault(attempt: _Attempt, known: KnownCause) -> str:
    if attempt.report is None:
        return attempt.failure
    try:
        with Deadline(PATTERN_SECONDS).enforced():
            return one_line("; ".join(disagreements(attempt.report, known)))
    except OutOfTime:
        raise UsageError(f"{KNOWN_CAUSE}: a pattern takes too long to match") from None
