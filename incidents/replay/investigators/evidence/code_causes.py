"""Hypotheses that blame a file in the repository."""

from collections.abc import Iterator
from dataclasses import replace

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.bundle_summary import Role
from incidents.replay.investigators.evidence.file_ranking import Suspect
from incidents.replay.investigators.evidence.incident_facts import Facts, Hypothesis
from incidents.replay.investigators.evidence.source_files import is_settings
from incidents.replay.report import CauseClass


def code_causes(facts: Facts) -> Iterator[Hypothesis]:
    yield from _code(facts)
    yield from _bad_address(facts)


def _code(facts: Facts) -> Iterator[Hypothesis]:
    if not facts.suspects:
        return
    suspects, rollout = facts.suspects, facts.rollout
    fresh = facts.closeness(rollout.time)
    if fresh is None:
        fresh = w.GUESSED_DEPLOY if rollout.guessed else w.UNDATED_DEPLOY
    traced = any(
        symptom.frames and symptom.weight >= w.STRONG_SYMPTOM for symptom in facts.symptoms
    )
    if traced and not fresh:
        # The deploy ran well for days, so rank by the traceback and ignore what changed.
        suspects = _by_frames_alone(suspects) or suspects
    top = suspects[0]
    lead = facts.symptoms[0] if facts.symptoms else None
    points = 0.0
    if top.changed:
        # Cap the points for shared words: in a large deploy, some file always matches by chance.
        points = w.DEPLOY * fresh + w.DEPLOY_WORDING * min(top.wording, w.MAX_DEPLOY_WORDING)
        per_trace_point = w.DEPLOY_TRACE + w.DEPLOY_TRACE_IF_CLOSE * fresh
        points += per_trace_point * min(top.trace, w.MAX_DEPLOY_TRACE)
        points += w.FOLLOWS_DEPLOY if facts.follows_deploy else 0
        points += w.WORKED_BEFORE if fresh and _worked_before(facts) else 0
    if traced:
        points = max(points + w.TRACED, w.ENOUGH)
    elif _is_thin(facts, top):
        points *= w.TIMING_ONLY_FACTOR
    elif top.changed and fresh:
        likely = fresh > w.RECENT_DEPLOY or top.wording > w.WORDING_ALONE
        points = max(points + w.UNTRACED, w.ENOUGH if likely else 0)
    bug = facts.symptom_with(phrases.BUG)
    if bug and bug.weight >= w.STRONG_SYMPTOM and not phrases.BAD_SETTING.search(bug.message):
        points += w.PROGRAMMING_ERROR
    elif not facts.follows_deploy:
        points = min(points, w.CIRCUMSTANTIAL_CAP)
    # Cap the points under a fault such as a full disk, which breaks even unchanged code.
    if lead and any(
        fault.certain and fault.pattern.search(lead.message) for fault in phrases.FAULTS
    ):
        points = min(points, w.CERTAIN_FAULT_CAP)
    if _setting_changed_since(facts):
        points *= w.LATER_SETTING_FACTOR
    yield _hypothesis(facts, points, suspects)


def _by_frames_alone(suspects: list[Suspect]) -> list[Suspect]:
    framed = [
        replace(one, signals={name: one.signals.get(name, 0) for name in w.FILE_IN_FRAMES})
        for one in suspects
        if "in_frame" in one.signals
    ]
    return sorted(framed, key=lambda suspect: -suspect.score)


def _worked_before(facts: Facts) -> bool:
    return any(facts.stated(phrases.REGRESSION, Role.NOTES))


def _is_thin(facts: Facts, top: Suspect) -> bool:
    """Whether the deploy's timing is the only evidence against the code."""
    failures = facts.symptoms[0].pattern.count if facts.symptoms else 0
    repeated = failures > w.MANY or (failures > w.SEVERAL and facts.symptoms[0].new)
    if facts.lost_evidence:
        return top.wording < (w.WORDING_IF_LOST_BUT_REPEATED if repeated else w.WORDING_IF_LOST)
    if _worked_before(facts):
        return False
    described = facts.bundle.passages[Role.NOTES] or failures > w.A_FEW
    needed = w.WORDING_IF_DESCRIBED if described else w.WORDING_ALONE
    return not (repeated or top.trace) and top.wording < needed


def _setting_changed_since(facts: Facts) -> bool:
    """Whether the deploy ran well for a while, and a setting changed just before the onset."""
    if not (facts.onset and facts.rollout.time):
        return False
    leads = (facts.onset - change.time for change in facts.setting_changes if change.time)
    ran_well = facts.onset - facts.rollout.time
    return any(0 <= lead <= w.RIGHT_AFTER_SETTING < ran_well / 2 - 2 * lead for lead in leads)


def _bad_address(facts: Facts) -> Iterator[Hypothesis]:
    """Blame the deploy for a network fault if it added the address that fails."""
    if not facts.symptoms or not facts.closeness(facts.rollout.time):
        return
    lead = facts.symptoms[0].message
    if any(fault.pattern.search(lead) for fault in phrases.FAULTS):
        for address in phrases.ADDRESS.findall(lead):
            if adding := [s for s in facts.suspects if s.changed and address in s.added]:
                yield _hypothesis(facts, w.ADDED_ADDRESS, adding)


def _hypothesis(facts: Facts, points: float, suspects: list[Suspect]) -> Hypothesis:
    """Blame the first suspect, and its rivals."""
    top, rollout = suspects[0], facts.rollout
    rivals = [one for one in suspects[1:] if _is_rival(one, top)]
    if top.changed:
        since = "recent history" if rollout.guessed else f"the deploy of {rollout.commit[:10]}"
        summary = f"A change to {top.path} in {since} best explains the symptoms."
    elif "in_frame" not in top.signals:
        summary = f"A change to {top.path} in an earlier deploy best explains the symptoms."
    elif _known_unchanged(facts, top.path):
        summary = f"The errors arise in {top.path}, which the last deploy did not change."
    else:
        summary = f"The errors arise in {top.path}."
    if rivals and rivals[0].score > top.score - w.NEAR_TIE:
        summary += " Other files fit nearly as well, so take the order as a guess."
    passages = [rollout.passage] if rollout.passage and top.changed else []
    cause_class = CauseClass.CONFIG if is_settings(top.path) else CauseClass.CODE
    return Hypothesis(points, cause_class, summary, passages, suspects=[top, *rivals])


def _is_rival(suspect: Suspect, top: Suspect) -> bool:
    """Whether the file scores close to the top suspect, on the same kinds of evidence."""
    supported = (suspect.changed or not top.changed) and (suspect.trace > 0 or not top.trace)
    return supported and suspect.score > max(top.score - w.RIVAL_GAP, top.score * w.RIVAL_SHARE)


def _known_unchanged(facts: Facts, path: str) -> bool:
    """Whether the deploy's diff is known, and does not touch the file."""
    rollout = facts.rollout
    if rollout.guessed or not rollout.base:
        return False
    return path not in facts.checkout.changed(rollout.base, rollout.commit)
