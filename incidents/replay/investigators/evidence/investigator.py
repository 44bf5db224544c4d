"""The default investigator: fixed rules over the bundle and the git history, with no model."""

from pathlib import Path

from incidents.replay.git import git
from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.benign_causes import benign_causes
from incidents.replay.investigators.evidence.bundle_summary import Passage, read_bundle
from incidents.replay.investigators.evidence.checkout import Checkout
from incidents.replay.investigators.evidence.code_causes import code_causes
from incidents.replay.investigators.evidence.code_hints import gather_hints
from incidents.replay.investigators.evidence.deploys import find_rollout
from incidents.replay.investigators.evidence.external_causes import external_causes
from incidents.replay.investigators.evidence.file_ranking import Suspect, rank_suspects
from incidents.replay.investigators.evidence.incident_facts import Facts, Hypothesis
from incidents.replay.investigators.evidence.symptoms import find_onset, find_symptoms
from incidents.replay.investigators.evidence.timestamps import show_time
from incidents.replay.report import CauseClass, CitedFile, InvestigationReport, Outcome
from pilots.lib.terminal import one_line

MAX_CITED = 3
MAX_NOTES = 10


def investigate(repository: Path, bundle: Path) -> InvestigationReport:
    """Explain the incident in `bundle`. The repository's HEAD is the revision that ran."""
    committed = int(git(repository, "log", "-1", "--format=%ct"))
    evidence = read_bundle(bundle, near=committed)
    symptoms = find_symptoms(evidence)
    onset = find_onset(symptoms, evidence)
    rollout = find_rollout(repository, evidence, onset)
    checkout = Checkout(repository)
    suspects = rank_suspects(checkout, gather_hints(checkout, evidence, symptoms), rollout)
    facts = Facts(evidence, symptoms, onset, rollout, suspects, checkout)
    hypotheses = rank_hypotheses(facts)
    if not hypotheses or hypotheses[0].points < w.ENOUGH:
        return _insufficient(facts)
    return _conclude(facts, hypotheses[0])


def rank_hypotheses(facts: Facts) -> list[Hypothesis]:
    """Every hypothesis that has any support, best first."""
    hypotheses = [*code_causes(facts), *external_causes(facts), *benign_causes(facts)]
    return sorted(hypotheses, key=lambda hypothesis: -hypothesis.points)


def _conclude(facts: Facts, hypothesis: Hypothesis) -> InvestigationReport:
    return InvestigationReport(
        outcome=Outcome.DIAGNOSED if hypothesis.suspects else Outcome.NOT_CODE_ISSUE,
        cause_class=hypothesis.cause_class,
        cause=_describe(facts, hypothesis.summary, hypothesis.passages),
        files=_cite(hypothesis.suspects) if hypothesis.suspects else [],
        no_action=hypothesis.no_action,
    )


def _cite(suspects: list[Suspect]) -> list[CitedFile]:
    return [
        CitedFile(path=suspect.path, line=suspect.line, why=" ".join(suspect.reasons))
        for suspect in suspects[:MAX_CITED]
    ]


def _insufficient(facts: Facts) -> InvestigationReport:
    settles = [
        "The failing process's own error output (stderr), with its stack trace or traceback.",
        "Application logs at debug level from before and during the failure, with the request "
        "or input that failed.",
        "Metrics of the host and its dependencies for that time: memory, CPU, disk and latency.",
    ]
    if facts.rollout.guessed and facts.rollout.shallow:
        settles.append("A full clone of the repository, to show what the deploy changed.")
    if facts.bundle.unread:
        settles.append("Whole, UTF-8 copies of the files that could not be read.")
    if facts.rollout.guessed:
        settles.append("A deploy log that names the revisions, and any change of configuration.")
    summary = "The evidence is insufficient: it ties the alert to no change, fault or input."
    return InvestigationReport(
        outcome=Outcome.INSUFFICIENT_EVIDENCE,
        cause_class=CauseClass.AMBIGUOUS,
        cause=_describe(facts, summary, [facts.lost_evidence] if facts.lost_evidence else []),
        settles=settles,
    )


def _describe(facts: Facts, summary: str, passages: list[Passage]) -> str:
    if facts.onset and any(symptom.new for symptom in facts.symptoms):
        summary += f" The trouble began at {show_time(facts.onset)}."
    elif facts.onset:
        # No log shows a quiet time before it, so it may have begun earlier.
        summary += f" The first sign of trouble is at {show_time(facts.onset)}."
    leading = [
        symptom.passage for symptom in facts.symptoms[:2] if symptom.weight >= w.STRONG_SYMPTOM
    ]
    quotes = dict.fromkeys(passage.quote() for passage in [*leading, *passages])
    unseen = [one_line(note) for note in facts.unseen]
    if more := unseen[MAX_NOTES:]:
        unseen[MAX_NOTES:] = [f"And {len(more):,} more."]
    sections = {"Lines relied on:": list(quotes), "Not seen:": unseen}
    return "\n".join(
        [summary, *(line for h, lines in sections.items() if lines for line in (h, *lines))]
    )
