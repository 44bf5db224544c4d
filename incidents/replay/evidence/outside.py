"""The explanations that lie outside the repository."""

import re
from collections.abc import Iterator

from incidents.replay.evidence import signs
from incidents.replay.evidence.bundle import Passage, Role
from incidents.replay.evidence.case import Case, Finding
from incidents.replay.evidence.times import DAY, HOUR, MINUTE, find_clocks, find_days
from incidents.replay.evidence.words import words
from incidents.replay.report import CauseClass


def causes_outside(case: Case) -> Iterator[Finding]:
    for finder in (_faults, _config, _data, _planned):
        yield from finder(case)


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
    everyday = words(case.rollout.passage.text) if case.rollout.passage else set()
    notes = set(case.bundle.passages[Role.NOTES])
    for change in case.setting_changes:
        close = case.closeness(change.time)
        if close is None or (change in notes and case.is_current(change)):
            close = 0.6
        shared = (words(change.text) & words(said)) - everyday
        echoed = _echoes(change.text, said)
        points = close * (2.2 + 0.7 * min(len(shared), 3) + (2.5 if echoed else 0))
        points += close * (1.5 if complaint else 0)
        if change.time and case.onset and 0 <= case.onset - change.time <= 10 * MINUTE:
            points += 0.6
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
            reason = f"It is expected during planned, scheduled maintenance: {notice.quote()}"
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
    if clocks:
        return -10 * MINUTE <= case.onset - clocks[0] <= 3 * HOUR
    return bool(days or signs.UNDER_WAY.search(text))
