"""Hypotheses that blame a file in the repository."""

from collections.abc import Iterator

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence.bundle_summary import Role
from incidents.replay.investigators.evidence.file_ranking import Suspect
from incidents.replay.investigators.evidence.incident_facts import ENOUGH, Facts, Hypothesis
from incidents.replay.investigators.evidence.source_files import is_settings
from incidents.replay.investigators.evidence.timestamps import MINUTE
from incidents.replay.report import CauseClass

CIRCUMSTANTIAL = 3.25
"""The cap for a deploy that ran well at first. It does not apply to a programming error."""


def code_causes(facts: Facts) -> Iterator[Hypothesis]:
    yield from _code(facts)
    yield from _bad_address(facts)


def _code(facts: Facts) -> Iterator[Hypothesis]:
    if not facts.suspects:
        return
    suspects, rollout = facts.suspects, facts.rollout
    fresh = facts.closeness(rollout.time)
    if fresh is None:
        fresh = 0.3 if rollout.guessed else 0.6
    traced = any(symptom.frames and symptom.weight >= 0.5 for symptom in facts.symptoms)
    if traced and not fresh:
        # The deploy ran well for days, so rank by the traceback and ignore what changed.
        suspects = sorted(suspects, key=lambda suspect: -suspect.trace - suspect.raised)
    top = suspects[0]
    lead = facts.symptoms[0] if facts.symptoms else None
    points = 0.0
    if top.changed:
        # Some file of a large deploy always shares words with the evidence, so they count little.
        points = fresh * 2 + 0.2 * min(top.wording, 3) + min(top.trace, 4) * (0.1 + 0.25 * fresh)
        points += 0.4 if facts.follows_deploy else 0
        points += 0.8 if fresh and _worked_before(facts) else 0
    if traced:
        points = max(points + 0.3, ENOUGH)
    elif _is_thin(facts, top):
        points *= 0.5
    elif top.changed and fresh:
        points = max(points + 0.4, ENOUGH if fresh > 0.5 or top.wording > 1.5 else 0)
    bug = facts.symptom_with(phrases.BUG)
    if bug and bug.weight >= 0.5 and not phrases.BAD_SETTING.search(bug.message):
        points += 0.7
    elif not facts.follows_deploy:
        points = min(points, CIRCUMSTANTIAL)
    # A full disk or a dead resolver fails whichever code uses it, changed or not.
    if lead and any(
        fault.certain and fault.pattern.search(lead.message) for fault in phrases.FAULTS
    ):
        points = min(points, 3.5)
    if _setting_changed_since(facts):
        points *= 0.55
    yield _hypothesis(facts, points, suspects)


def _worked_before(facts: Facts) -> bool:
    return any(facts.stated(phrases.REGRESSION, Role.NOTES))


def _is_thin(facts: Facts, top: Suspect) -> bool:
    """Whether the deploy's timing is the only evidence against the code."""
    failures = facts.symptoms[0].pattern.count if facts.symptoms else 0
    repeated = failures > 20 or (failures > 3 and facts.symptoms[0].new)
    if facts.lost_evidence:
        return top.wording < (1 if repeated else 2.5)
    if _worked_before(facts):
        return False
    described = facts.bundle.passages[Role.NOTES] or failures > 2
    return not (repeated or top.trace) and top.wording < (0.6 if described else 1.5)


def _setting_changed_since(facts: Facts) -> bool:
    """Whether the deploy ran well for a while, and a setting changed just before the onset."""
    if not (facts.onset and facts.rollout.time):
        return False
    leads = (facts.onset - change.time for change in facts.setting_changes if change.time)
    ran_well = facts.onset - facts.rollout.time
    return any(0 <= lead <= 10 * MINUTE < ran_well / 2 - 2 * lead for lead in leads)


def _bad_address(facts: Facts) -> Iterator[Hypothesis]:
    """Blame the deploy for a network fault if it added the address that fails."""
    if not facts.symptoms or not facts.closeness(facts.rollout.time):
        return
    lead = facts.symptoms[0].message
    if any(fault.pattern.search(lead) for fault in phrases.FAULTS):
        for address in phrases.ADDRESS.findall(lead):
            if adding := [s for s in facts.suspects if s.changed and address in s.added]:
                yield _hypothesis(facts, 5.5, adding)


def _hypothesis(facts: Facts, points: float, suspects: list[Suspect]) -> Hypothesis:
    top, rollout = suspects[0], facts.rollout
    passages = [rollout.passage] if rollout.passage and top.changed else []
    summary = f"The errors arise in {top.path}, which the last deploy did not change."
    if top.changed:
        since = "recent history" if rollout.guessed else f"the deploy of {rollout.commit[:10]}"
        summary = f"A change to {top.path} in {since} best explains the symptoms."
        if len(suspects) > 1 and suspects[1].score > top.score - 1:
            summary += " Other files fit nearly as well, so take the order as a guess."
    cause_class = CauseClass.CONFIG if is_settings(top.path) else CauseClass.CODE
    return Hypothesis(points, cause_class, summary, passages, suspects=suspects)
