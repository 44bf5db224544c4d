"""The default investigator: no model, only the bundle and the repository's history."""

from pathlib import Path

from incidents.replay.git import git
from incidents.replay.investigators.evidence.benign_causes import causes_planned
from incidents.replay.investigators.evidence.bundle import Passage, read_bundle
from incidents.replay.investigators.evidence.case import ENOUGH, Case, Hypothesis
from incidents.replay.investigators.evidence.clues import gather_clues
from incidents.replay.investigators.evidence.code_causes import causes_inside
from incidents.replay.investigators.evidence.deploys import find_rollout
from incidents.replay.investigators.evidence.external_causes import causes_outside
from incidents.replay.investigators.evidence.source import Checkout
from incidents.replay.investigators.evidence.suspects import CHANGED, Suspect, rank_suspects
from incidents.replay.investigators.evidence.symptoms import find_onset, find_symptoms
from incidents.replay.investigators.evidence.times import show_time
from incidents.replay.report import CauseClass, CitedFile, InvestigationReport, Outcome

MAX_CITED = 3
RUNNER_UP = 4.0
"""How far behind the leading suspect another file may score and still be cited."""


def investigate(repository: Path, bundle: Path) -> InvestigationReport:
    """Explain the incident in `bundle`. The repository's HEAD is the revision that ran."""
    committed = int(git(repository, "log", "-1", "--format=%ct"))
    evidence = read_bundle(bundle, near=committed)
    symptoms = find_symptoms(evidence)
    onset = find_onset(symptoms, evidence)
    rollout = find_rollout(repository, evidence, onset)
    checkout = Checkout(repository)
    suspects = rank_suspects(checkout, gather_clues(checkout, evidence, symptoms), rollout)
    case = Case(evidence, symptoms, onset, rollout, suspects)
    findings = find_explanations(case)
    if not findings or findings[0].points < ENOUGH:
        return _too_thin(case)
    return _conclude(case, findings[0])


def find_explanations(case: Case) -> list[Hypothesis]:
    """Every explanation that has any support, the best first."""
    findings = [*causes_inside(case), *causes_outside(case), *causes_planned(case)]
    return sorted(findings, key=lambda finding: -finding.points)


def _conclude(case: Case, finding: Hypothesis) -> InvestigationReport:
    return InvestigationReport(
        outcome=Outcome.DIAGNOSED if finding.suspects else Outcome.NOT_CODE_ISSUE,
        cause_class=finding.cause_class,
        cause=_account(case, finding.summary, finding.passages),
        files=_cite(finding.suspects) if finding.suspects else [],
        no_action=finding.no_action,
    )


def _cite(suspects: list[Suspect]) -> list[CitedFile]:
    top = suspects[0]
    close = [
        suspect
        for suspect in suspects[1:]
        if suspect.score >= top.score - RUNNER_UP
        and (_rivals(suspect, top) if top.changed else suspect.trace)
    ]
    return [
        CitedFile(path=suspect.path, line=suspect.line, why=" ".join(suspect.reasons))
        for suspect in [top, *close][:MAX_CITED]
    ]


def _rivals(suspect: Suspect, top: Suspect) -> bool:
    """Whether the deploy changed this file too, and more than that speaks against it."""
    return suspect.changed and suspect.score > min(2 * CHANGED, 0.8 * top.score)


def _too_thin(case: Case) -> InvestigationReport:
    settles = [
        "The failing process's own error output (stderr), with its stack trace or traceback.",
        "Application logs at debug level from before and during the failure, with the request "
        "or input that failed.",
        "Metrics of the host and its dependencies for that time: memory, CPU, disk and latency.",
    ]
    if case.rollout.guessed:
        settles.append("A deploy log that names the revisions, and any change of configuration.")
    summary = "The evidence is insufficient: it ties the alert to no change, fault or input."
    return InvestigationReport(
        outcome=Outcome.INSUFFICIENT_EVIDENCE,
        cause_class=CauseClass.AMBIGUOUS,
        cause=_account(case, summary, [case.lost_evidence] if case.lost_evidence else []),
        settles=settles,
    )


def _account(case: Case, summary: str, passages: list[Passage]) -> str:
    if case.onset:
        summary += f" The trouble began at {show_time(case.onset)}."
    leading = [symptom.passage for symptom in case.symptoms[:2] if symptom.weight >= 0.5]
    quotes = dict.fromkeys(passage.quote() for passage in [*leading, *passages])
    return "\n".join([summary, *(["Lines relied on:"] if quotes else []), *quotes])
