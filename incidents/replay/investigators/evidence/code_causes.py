"""The explanations that blame a file of the repository."""

from collections.abc import Iterator

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence.bundle import Role
from incidents.replay.investigators.evidence.case import ENOUGH, Case, Hypothesis
from incidents.replay.investigators.evidence.source import is_settings
from incidents.replay.investigators.evidence.suspects import Suspect
from incidents.replay.investigators.evidence.times import MINUTE
from incidents.replay.report import CauseClass

CIRCUMSTANTIAL = 3.25
"""The most for a deploy that ran well at first, unless the error is a programming error."""


def causes_inside(case: Case) -> Iterator[Hypothesis]:
    yield from _code(case)
    yield from _bad_address(case)


def _code(case: Case) -> Iterator[Hypothesis]:
    if not case.suspects:
        return
    suspects, rollout = case.suspects, case.rollout
    fresh = case.closeness(rollout.time)
    if fresh is None:
        fresh = 0.3 if rollout.guessed else 0.6
    traced = any(symptom.frames and symptom.weight >= 0.5 for symptom in case.symptoms)
    if traced and not fresh:
        # Code that ran well for days is no likelier to be at fault for having been changed.
        suspects = sorted(suspects, key=lambda suspect: -suspect.trace - suspect.raised)
    top = suspects[0]
    lead = case.symptoms[0] if case.symptoms else None
    points = 0.0
    if top.changed:
        # Some file of a large deploy always shares words with the evidence, so they count little.
        points = fresh * 2 + 0.2 * min(top.wording, 3) + min(top.trace, 4) * (0.1 + 0.25 * fresh)
        points += 0.4 if case.follows_deploy else 0
        points += 0.8 if fresh and _worked_before(case) else 0
    if traced:
        points = max(points + 0.3, ENOUGH)
    elif _is_thin(case, top):
        points *= 0.5
    elif top.changed and fresh:
        points = max(points + 0.4, ENOUGH if fresh > 0.5 or top.wording > 1.5 else 0)
    bug = case.showing(phrases.BUG)
    if bug and bug.weight >= 0.5 and not phrases.BAD_SETTING.search(bug.message):
        points += 0.7
    elif not case.follows_deploy:
        points = min(points, CIRCUMSTANTIAL)
    # A full disk or a dead resolver fails whichever code uses it, changed or not.
    if lead and any(
        fault.certain and fault.pattern.search(lead.message) for fault in phrases.FAULTS
    ):
        points = min(points, 3.5)
    if _overtaken(case):
        points *= 0.55
    yield _blame(case, points, suspects)


def _worked_before(case: Case) -> bool:
    return any(case.stated(phrases.REGRESSION, Role.NOTES))


def _is_thin(case: Case, top: Suspect) -> bool:
    """Whether only the deploy's timing speaks against the code, with little to show a fault."""
    failures = case.symptoms[0].pattern.count if case.symptoms else 0
    repeated = failures > 20 or (failures > 3 and case.symptoms[0].new)
    if case.lost_evidence:
        return top.wording < (1 if repeated else 2.5)
    if _worked_before(case):
        return False
    described = case.bundle.passages[Role.NOTES] or failures > 2
    return not (repeated or top.trace) and top.wording < (0.6 if described else 1.5)


def _overtaken(case: Case) -> bool:
    """Whether the deploy ran well for a while, and a setting changed just before the onset."""
    if not (case.onset and case.rollout.time):
        return False
    leads = (case.onset - change.time for change in case.setting_changes if change.time)
    ran_well = case.onset - case.rollout.time
    return any(0 <= lead <= 10 * MINUTE < ran_well / 2 - 2 * lead for lead in leads)


def _bad_address(case: Case) -> Iterator[Hypothesis]:
    """A fault that looks like the network's, at an address that the deploy brought in."""
    if not case.symptoms or not case.closeness(case.rollout.time):
        return
    lead = case.symptoms[0].message
    if any(fault.pattern.search(lead) for fault in phrases.FAULTS):
        for address in phrases.ADDRESS.findall(lead):
            if guilty := [s for s in case.suspects if s.changed and address in s.added]:
                yield _blame(case, 5.5, guilty)


def _blame(case: Case, points: float, suspects: list[Suspect]) -> Hypothesis:
    top, rollout = suspects[0], case.rollout
    passages = [rollout.passage] if rollout.passage and top.changed else []
    summary = f"The errors arise in {top.path}, which the last deploy did not change."
    if top.changed:
        since = "recent history" if rollout.guessed else f"the deploy of {rollout.commit[:10]}"
        summary = f"A change to {top.path} in {since} best explains the symptoms."
        if len(suspects) > 1 and suspects[1].score > top.score - 1:
            summary += " Other files fit nearly as well, so take the order as a guess."
    cause_class = CauseClass.CONFIG if is_settings(top.path) else CauseClass.CODE
    return Hypothesis(points, cause_class, summary, passages, suspects=suspects)
