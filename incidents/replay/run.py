"""Replay a pack: investigate each incident, and only then read its known cause."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from incidents.replay.baselines import Guesses, guess_files, matching_baselines
from incidents.replay.bundle import GivenFile
from incidents.replay.check import check_incident
from incidents.replay.deadline import Deadline, TimeLimitReached
from incidents.replay.folders import make_out_folder, require_apart
from incidents.replay.investigation import Attempt, attempt_incident
from incidents.replay.investigators.base import Investigator, Trace, no_trace
from incidents.replay.known_cause import KnownCause, read_known_cause
from incidents.replay.masking import Masker
from incidents.replay.pack import KNOWN_CAUSE, Pack, PackIncident
from incidents.replay.privacy import Privacy
from incidents.replay.render import write_replay
from incidents.replay.repositories import Repositories, RevisionTooLate
from incidents.replay.repository import GitRepository
from incidents.replay.results import (
    IncidentResult,
    Replay,
    Summary,
    score_baselines,
    with_commonest_answer,
)
from incidents.replay.revision import locate_revision
from incidents.replay.sandbox.hidden import remember_results
from incidents.replay.score import UNDECIDED, Miss, disagreements, leads_with_right_file
from incidents.replay.status import MissKind, Status
from incidents.replay.workspace import prepared_workspace
from pilots.lib.errors import GraftError, UsageError
from pilots.lib.terminal import one_line, terminal_safe

DEFAULT_TIMEOUT = 900
PATTERN_SECONDS = 5.0


@dataclass(frozen=True)
class ReplayPlan:
    pack: Pack
    repositories: Repositories
    investigator: Investigator
    privacy: Privacy = field(default_factory=Privacy)
    timeout: float = DEFAULT_TIMEOUT
    """Seconds for one investigation, its second request included."""
    repeat: int = 1
    trace: Trace = no_trace
    sandboxed: bool | None = None
    """Whether the investigator's command is in a sandbox. None if it runs no command."""


def replay_pack(plan: ReplayPlan, out: Path | None = None) -> tuple[Replay, Path]:
    """Run every incident and write the results. Returns them, and the folder that they are in.

    Ctrl-C ends the run early with `interrupted` set. Call it from the main thread.
    """
    started = datetime.now(UTC).replace(microsecond=0)
    plan.privacy.require_consent(plan.investigator)
    require_apart(plan.pack, plan.repositories)
    folder = make_out_folder(out, plan.pack, plan.repositories, started)
    remember_results(folder)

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
    results = with_commonest_answer(results)
    replay = Replay(
        pack=terminal_safe(plan.pack.folder.name),
        investigator=plan.investigator.name,
        started_at=started,
        repeat=plan.repeat,
        hosted=plan.privacy.is_hosted(plan.investigator),
        masked=plan.privacy.masks(plan.investigator),
        sandboxed=plan.sandboxed,
        interrupted=bool(unfinished),
        summary=Summary.of(results),
        baselines=score_baselines(results),
        incidents=results,
    )
    write_replay(replay, folder)
    return replay, folder


def _replay_incident(plan: ReplayPlan, incident: PackIncident) -> IncidentResult:
    result = IncidentResult(name=incident.name, status=Status.NOT_RUN)
    try:
        incident.require_complete()
        result = result.model_copy(update={"revision": incident.read_revision()})
        repository, commit = locate_revision(incident, plan.repositories)
        attempts, guesses, given = _investigate(plan, incident, repository, commit)
        result = result.model_copy(
            update={
                "commit": commit,
                "report": attempts[0].report,
                "given": given,
                "seconds": round(sum(attempt.seconds for attempt in attempts), 2),
                "tokens": sum(attempt.tokens or 0 for attempt in attempts) or None,
            }
        )
        known = read_known_cause(incident)
        if known.fix:
            plan.repositories.require_unfixed(commit, known.fix)
        return _scored(result, attempts, known).model_copy(
            update={
                "matched_by_baselines": matching_baselines(guesses, known),
                "notes": check_incident(incident, plan.repositories).notes,
            }
        )
    except (GraftError, OSError) as error:
        too_late = isinstance(error, RevisionTooLate)
        kind = MissKind.REVISION_TOO_LATE if too_late else MissKind.BAD_INCIDENT
        return result.model_copy(update={"reason": one_line(str(error)), "miss_kinds": [kind]})


def _investigate(
    plan: ReplayPlan, incident: PackIncident, repository: GitRepository, commit: str
) -> tuple[list[Attempt], Guesses, list[GivenFile]]:
    """Make each attempt in a clone of its own. The baselines guess first, in the first clone."""
    masks = plan.privacy.masks(plan.investigator)
    attempts: list[Attempt] = []
    while len(attempts) < plan.repeat and not any(map(_never_started, attempts)):
        masker = Masker(plan.privacy.identifiers) if masks else None
        with prepared_workspace(repository, commit, incident, masker) as workspace:
            plan.trace(f"  cloned {commit[:12]}; evidence files: {len(workspace.given)}")
            for file in workspace.given:
                if file.withheld:
                    plan.trace(f"  withheld {file.name}: {file.withheld}")
            if not attempts:
                guesses = guess_files(workspace.clone, incident.bundle)
            attempts.append(
                attempt_incident(plan.investigator, workspace, plan.timeout, plan.trace)
            )
    return attempts, guesses, workspace.given


def _never_started(attempt: Attempt) -> bool:
    return isinstance(attempt.answer, Miss) and attempt.answer.kind is MissKind.NOT_STARTED


def _scored(
    result: IncidentResult, attempts: Sequence[Attempt], known: KnownCause
) -> IncidentResult:
    """Score the attempts. All must match; otherwise the result shows the first that failed."""
    failures = [(attempt, misses) for attempt in attempts if (misses := _misses(attempt, known))]
    if _never_started(attempts[-1]):
        status, (shown, misses) = Status.NOT_RUN, failures[-1]
    elif failures:
        shown, misses = failures[0]
        status = Status.MISSED if shown.report else Status.NO_REPORT
    else:
        status, shown, misses = Status.MATCHED, attempts[0], []
    reports = [attempt.report for attempt in attempts]
    first_file = all(report and leads_with_right_file(report, known) for report in reports)
    wrong = [attempt.report for attempt, _ in failures if attempt.report]
    return result.model_copy(
        update={
            "status": status,
            "reason": one_line("; ".join(miss.reason for miss in misses)) or None,
            "miss_kinds": list(dict.fromkeys(miss.kind for miss in misses)),
            "outcome_only": known.outcome_only and not failures,
            "first_file_right": first_file if known.cites or known.cites_any else None,
            "confidently_wrong": any(report.outcome not in UNDECIDED for report in wrong),
            "abstained": any(report and report.outcome in UNDECIDED for report in reports),
            "attempts": len(attempts) - _never_started(attempts[-1]),
            "matches": len(attempts) - len(failures),
            "known_cause": known,
            "report": shown.report,
        }
    )


def _misses(attempt: Attempt, known: KnownCause) -> list[Miss]:
    if isinstance(attempt.answer, Miss):
        return [attempt.answer]
    try:
        with Deadline(PATTERN_SECONDS).enforced():
            return list(disagreements(attempt.answer, known))
    except TimeLimitReached:
        raise UsageError(f"{KNOWN_CAUSE}: a pattern takes too long to match") from None
