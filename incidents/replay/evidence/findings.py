"""The explanations that compete for an incident, each with the points that the evidence gives it.

About 1 is a hint, 2 is enough to report, and 4 is what a fresh deploy that fits the errors earns.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from incidents.replay.evidence import signs
from incidents.replay.evidence.bundle import Bundle, Passage, Role
from incidents.replay.evidence.deploys import CLOCK_SLACK, Rollout
from incidents.replay.evidence.source import is_settings
from incidents.replay.evidence.suspects import Suspect
from incidents.replay.evidence.symptoms import Symptom
from incidents.replay.evidence.times import DAY, HOUR, MINUTE, find_clocks, find_days
from incidents.replay.evidence.words import words
from incidents.replay.report import CauseClass

ENOUGH = 2.0


@dataclass
class Case:
    """All that is known of an incident."""

    bundle: Bundle
    symptoms: list[Symptom]
    onset: float | None
    rollout: Rollout
    suspects: list[Suspect]

    def showing(self, sign: re.Pattern[str]) -> Symptom | None:
        """The weightiest symptom that shows the sign."""
        return next((s for s in self.symptoms if sign.search(s.message)), None)

    def stated(self, sign: re.Pattern[str], *roles: Role) -> Iterator[Passage]:
        """The passages that state the sign, rather than deny or wonder about it."""
        for role in roles:
            for passage in self.bundle.passages[role]:
                clauses = re.split(r"(?<=[.?;])\s+|\n", passage.text)
                if any(sign.search(c) and not signs.DOUBT.search(c) for c in clauses):
                    yield passage

    def closeness(self, time: float | None) -> float | None:
        """From 1 for just before the onset to 0 for long before or after it. None if unknown."""
        if time is None or self.onset is None:
            return None
        lead = self.onset - time
        steps = [(-CLOCK_SLACK, 0), (HOUR, 1), (6 * HOUR, 0.8), (26 * HOUR, 0.55), (3 * DAY, 0.2)]
        return next((value for limit, value in steps if lead < limit), 0)

    def is_current(self, passage: Passage) -> bool:
        return not (passage.time and self.onset) or abs(passage.time - self.onset) < 12 * HOUR


@dataclass
class Finding:
    points: float
    cause_class: CauseClass
    summary: str
    passages: list[Passage] = field(default_factory=list)
    in_repository: bool = False
    no_action: str | None = None


def find_explanations(case: Case) -> list[Finding]:
    """Every explanation that has any support, the best first."""
    finders: list[Callable[[Case], Iterator[Finding]]] = [_code, _faults, _config, _data, _planned]
    findings = [finding for finder in finders for finding in finder(case)]
    return sorted(findings, key=lambda finding: -finding.points)


def _code(case: Case) -> Iterator[Finding]:
    if not case.suspects:
        return
    top, rollout = case.suspects[0], case.rollout
    fresh = case.closeness(rollout.time)
    if fresh is None:
        fresh = 0.3 if rollout.guessed else 0.6
    points = 0.0
    if top.changed:
        points = fresh * 2.2 + min(top.link, 6) * (0.15 + 0.25 * fresh)
    traced = next((s for s in case.symptoms if s.frames and s.weight >= 0.5), None)
    bug = case.showing(signs.BUG)
    if traced:
        points = max(points + 0.3, ENOUGH)
    if bug and bug.weight >= 0.5:
        points += 0.7
    if not traced and top.link < 1 and sum(s.pattern.count for s in case.symptoms) <= 1:
        points *= 0.5
    passages = [rollout.passage] if rollout.passage and top.changed else []
    summary = f"The errors arise in {top.path}, which the last deploy did not change."
    if top.changed:
        since = "recent history" if rollout.guessed else f"the deploy of {rollout.commit[:10]}"
        summary = f"A change to {top.path} in {since} best explains the symptoms."
    cause_class = CauseClass.CONFIG if is_settings(top.path) else CauseClass.CODE
    yield Finding(points, cause_class, summary, passages, in_repository=True)


def _faults(case: Case) -> Iterator[Finding]:
    outage = next(filter(case.is_current, case.stated(signs.OUTAGE, Role.NOTES)), None)
    if outage and not _is_vendors(outage):
        outage = None
    for fault in signs.FAULTS:
        symptom = case.showing(fault.pattern)
        told = [p for p in case.stated(fault.pattern, Role.NOTES, Role.ALERT) if case.is_current(p)]
        if not symptom:
            if told and fault.certain:
                yield Finding(
                    2.2, CauseClass.INFRASTRUCTURE, f"The cause is {fault.name}.", told[:1]
                )
            continue
        points = (5 if fault.certain else 2.8) * min(1, 0.25 + symptom.weight)
        if not symptom.new and symptom.pattern.count < 3 and not fault.certain:
            points *= 0.6
        passages = [symptom.passage, *told[:1]]
        host = signs.PUBLIC_HOST.search(symptom.message)
        if fault.remote and (host or outage or signs.VENDOR.search(symptom.message)):
            points += 2 if outage else 0 if fault.certain else 1
            who = host[0].rpartition("/")[2] if host else "an outside service"
            summary = f"The cause is outside: calls to {who} fail."
            yield Finding(
                points, CauseClass.EXTERNAL, summary, passages + ([outage] if outage else [])
            )
        else:
            points += 0.4 if told else 0
            yield Finding(
                points, CauseClass.INFRASTRUCTURE, f"The cause is {fault.name}.", passages
            )
    if outage:
        yield Finding(2.6, CauseClass.EXTERNAL, "An outside service reports an outage.", [outage])


def _is_vendors(passage: Passage) -> bool:
    text = f"{passage.file} {passage.text}"
    return bool(
        "status" in passage.file or signs.VENDOR.search(text) or signs.PUBLIC_HOST.search(text)
    )


def _config(case: Case) -> Iterator[Finding]:
    complaint = case.showing(signs.BAD_SETTING)
    if complaint:
        points = 3.2 * min(1, 0.25 + complaint.weight)
        summary = "A setting or credential outside the repository is missing or wrong."
        yield Finding(points, CauseClass.CONFIG, summary, [complaint.passage])
    said = "\n".join(symptom.message for symptom in case.symptoms if symptom.weight >= 0.3)
    changes = [p for p in case.bundle.passages[Role.CHANGES] if p.time]
    changes += case.stated(signs.SETTING_CHANGE, Role.CHANGES, Role.DEPLOYS, Role.NOTES, Role.LOG)
    symptomatic = {symptom.passage.text for symptom in case.symptoms if symptom.is_trouble}
    everyday = words(case.rollout.passage.text) if case.rollout.passage else set()
    for change in dict.fromkeys(changes):
        if change.text in symptomatic or change == case.rollout.passage:
            continue
        close = case.closeness(change.time)
        if close is None or (
            change in case.bundle.passages[Role.NOTES] and case.is_current(change)
        ):
            close = 0.6
        shared = (words(change.text) & words(said)) - everyday
        echoed = _echoes(change.text, said)
        points = close * (2.2 + 0.7 * min(len(shared), 3) + (2.5 if echoed else 0))
        points += close * (1.5 if complaint else 0)
        yield Finding(points, CauseClass.CONFIG, "A change of configuration caused it.", [change])


def _echoes(change: str, said: str) -> bool:
    """Whether the errors repeat the changed setting's name or its new value."""
    keys = re.findall(r"\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b", change)
    values = re.findall(
        r"(?:->|→|=>|\bto\b|\b(?:new|after)\w*[=:])\s*[\"']?([^\s\"',]{2,})", change
    )
    values = [
        v for v in values if not re.fullmatch(r"(?i)\d\d|true|false|on|off|debug|info|the", v)
    ]
    return any(re.search(rf"(?<![\w:.-]){re.escape(one)}(?![\w-])", said) for one in keys + values)


def _data(case: Case) -> Iterator[Finding]:
    symptom = case.showing(signs.BAD_DATA)
    told = list(case.stated(signs.DATA_CHANGE, Role.NOTES, Role.CHANGES, Role.DEPLOYS))
    told += case.stated(signs.BAD_DATA, Role.NOTES)
    told = [p for p in told if p.time is None or case.is_current(p) or case.closeness(p.time)]
    if not symptom and not told:
        return
    points = 1.2 if told else 0
    if symptom:
        record = case.showing(signs.RECORD) or signs.RECORD.search(case.bundle.alert)
        points += (3.4 if record else 2.5) * min(1, 0.25 + symptom.weight)
    elif case.symptoms:
        points += 1.7
    passages = ([symptom.passage] if symptom else []) + told[:1]
    yield Finding(points, CauseClass.DATA, "The service was given bad data.", passages)


def _planned(case: Case) -> Iterator[Finding]:
    roles = (Role.NOTES, Role.CHANGES, Role.DEPLOYS, Role.LOG, Role.ALERT)
    bug = case.showing(signs.BUG)
    points = 3 if bug and bug.weight >= 0.6 else 7.5
    for notice in case.stated(signs.PLANNED, *roles):
        if _covers(case, notice):
            outside = signs.VENDOR.search(f"{notice.file} {notice.text}")
            cause_class = CauseClass.EXTERNAL if outside else CauseClass.INFRASTRUCTURE
            reason = f"It is the expected effect of planned work in a scheduled maintenance window: {notice.quote()}"
            summary = "The alert fired during planned maintenance."
            yield Finding(points, cause_class, summary, [notice], no_action=reason)
            break
    for notice in filter(case.is_current, case.stated(signs.FALSE_ALARM, *roles)):
        failing = any(symptom.new and symptom.is_trouble for symptom in case.symptoms)
        reason = f"It is a false alarm, and the service is healthy: {notice.quote()}"
        summary = "The alert does not reflect a fault in the service."
        yield Finding(2 if failing else 5, CauseClass.CONFIG, summary, [notice], no_action=reason)


def _covers(case: Case, notice: Passage) -> bool:
    """Whether the onset falls in the window that the notice, or the lines after it, give."""
    if case.onset is None:
        return True
    text = notice.text
    if len(list(find_clocks(text, case.onset))) < 2:
        nearby = (p for role in Role if role is not Role.LOG for p in case.bundle.passages[role])
        after = [p for p in nearby if p.file == notice.file and 0 < p.line - notice.line <= 5]
        text = "\n".join([text, *(passage.text for passage in after)])
    days = find_days(text, case.onset)
    if days and not any(-2 * HOUR <= case.onset - day < DAY + 2 * HOUR for day in days):
        return False
    clocks = list(find_clocks(text, case.onset))
    if len(clocks) >= 2 and max(clocks) - min(clocks) > 5 * MINUTE:
        return min(clocks) - 10 * MINUTE <= case.onset <= max(clocks) + 10 * MINUTE
    return not clocks or -10 * MINUTE <= case.onset - clocks[0] <= 3 * HOUR
