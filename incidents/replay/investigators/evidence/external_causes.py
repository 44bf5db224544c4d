"""The explanations that lie outside the repository."""

import re
from collections.abc import Iterator

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence.bundle import Passage, Role, Severity
from incidents.replay.investigators.evidence.case import Case, Hypothesis
from incidents.replay.investigators.evidence.symptoms import Symptom
from incidents.replay.investigators.evidence.times import MINUTE
from incidents.replay.investigators.evidence.words import names, words
from incidents.replay.report import CauseClass


def causes_outside(case: Case) -> Iterator[Hypothesis]:
    for finder in (_faults, _neighbour, _config, _data):
        yield from finder(case)


def _faults(case: Case) -> Iterator[Hypothesis]:
    outage = _outage(case)
    for fault in phrases.FAULTS:
        told = [p for p in case.stated(fault.pattern, Role.NOTES, Role.ALERT) if case.is_current(p)]
        told += (passage for passage in case.coincident if fault.pattern.search(passage.text))
        if symptom := case.showing(fault.pattern):
            yield _fault(case, fault, symptom, told[:1], outage)
        if told and not fault.remote:
            points = 3.4 if fault.certain else 2.4
            summary = f"The cause is {fault.name}."
            yield Hypothesis(points, CauseClass.INFRASTRUCTURE, summary, told[:1])
    if outage:
        timely = not (outage.time and case.onset) or abs(outage.time - case.onset) < 45 * MINUTE
        points = (3.4 if timely else 1.9) + 1.2 * _is_named(case, outage)
        yield Hypothesis(points, CauseClass.EXTERNAL, "An outside service has an outage.", [outage])


def _fault(
    case: Case, fault: phrases.Fault, symptom: Symptom, told: list[Passage], outage: Passage | None
) -> Hypothesis:
    points = (5 if fault.certain else 3.3) * min(1, 0.25 + symptom.weight)
    if not (fault.certain or symptom.frames) and not (symptom.new and symptom.pattern.count > 2):
        points *= 0.9 if symptom.pattern.count > 20 else 0.55
    passages = [symptom.passage, *told]
    host = phrases.PUBLIC_HOST.search(symptom.message)
    if fault.remote and (host or outage or phrases.VENDOR.search(symptom.message)):
        points += 2 if outage else 0 if fault.certain else 0.7
        who = host[0].rpartition("/")[2] if host else "an outside service"
        summary = f"The cause is outside: calls to {who} fail."
        return Hypothesis(
            points, CauseClass.EXTERNAL, summary, [*passages, *filter(None, [outage])]
        )
    if not fault.certain and case.follows_deploy and not told:
        points -= 0.5
    points += 0.6 if told and not fault.remote else 0
    return Hypothesis(points, CauseClass.INFRASTRUCTURE, f"The cause is {fault.name}.", passages)


def _neighbour(case: Case) -> Iterator[Hypothesis]:
    """However it is worded, trouble in the log of a database or a host as the symptoms began."""
    for pattern in case.bundle.patterns if case.symptoms else ():
        first = pattern.first
        grave = pattern.severity is Severity.ERROR
        if grave and case.coincides(first) and phrases.PLATFORM.search(first.file):
            summary = f"What the service runs on reported trouble, in {first.file}."
            yield Hypothesis(3.3, CauseClass.INFRASTRUCTURE, summary, [first])
            return


def _outage(case: Case) -> Passage | None:
    """A vendor's word, or word of a vendor, that it was in trouble at the onset."""
    over = {
        passage.file
        for passage in case.stated(phrases.RESOLVED, Role.NOTES)
        if passage.time and case.onset and case.onset - passage.time > 0
    }
    for notice in filter(case.is_current, case.stated(phrases.OUTAGE, Role.NOTES)):
        if notice.file in over and (notice.time or 0) < (case.onset or 0) - 15 * MINUTE:
            continue
        text = f"{notice.file} {notice.text}"
        foreign = phrases.VENDOR.search(text) or phrases.PUBLIC_HOST.search(text)
        if phrases.NOTICE_BOARD.search(notice.file) or (
            (foreign or _is_named(case, notice)) and not phrases.OUR_OWN.search(text)
        ):
            return notice
    return None


def _is_named(case: Case, notice: Passage) -> bool:
    """Whether the errors name whom the notice is from, or about."""
    proper = [name for name in names(notice.text) & names(case.said) if name.istitle()]
    senders = [notice.file.rpartition(".")[0], *re.findall(r"(?<=@)\w+", notice.text)]
    return not case.distinctive.isdisjoint(words(" ".join(senders + proper)))


def _config(case: Case) -> Iterator[Hypothesis]:
    complaint = case.showing(phrases.BAD_SETTING)
    if complaint:
        points = (3.4 if complaint.new or complaint.frames else 1.8) * min(
            1, 0.25 + complaint.weight
        )
        summary = "A setting or credential outside the repository is missing or wrong."
        yield Hypothesis(points, CauseClass.CONFIG, summary, [complaint.passage])
    notes = set(case.bundle.passages[Role.NOTES])
    everyday = words(case.rollout.passage.text) if case.rollout.passage else set()
    for change in case.setting_changes:
        close = case.closeness(change.time)
        if close is None or (change in notes and case.is_current(change)):
            close = max(close or 0, 0.55)
        shared = words(change.text) & case.distinctive - everyday
        echoed = _echoes(change.text, case.said)
        points = close * (2.2 + 1.1 * min(len(shared), 2) + (2.8 if echoed else 0))
        points += close * (1.5 if complaint else 0)
        if change.time and case.onset and 0 <= case.onset - change.time <= 10 * MINUTE:
            points += 0.6
        yield Hypothesis(
            points, CauseClass.CONFIG, "A change of configuration caused it.", [change]
        )


def _echoes(change: str, said: str) -> bool:
    """Whether the errors repeat the changed setting's name or its new value."""
    keys = re.findall(r"\b[A-Z]{2,}(?:_[A-Z0-9]+)+\b", change)
    values = re.findall(
        r"(?:->|→|=>|\bto\b[=:]?|\b(?:new|after)\w*[=:]|\bset [\w.]+=)\s*[\"']?([^\s\"',]{2,})",
        change,
    )
    values = [
        v for v in values if not re.fullmatch(r"(?i)\d\d|true|false|on|off|debug|info|the", v)
    ]
    # A number after a colon may be a port, but not part of a time.
    edges = r"(?<![\w.-])(?<!\b\d\d:){}(?![\w-])"
    return any(re.search(edges.format(re.escape(one)), said) for one in keys + values)


def _data(case: Case) -> Iterator[Hypothesis]:
    symptom = case.showing(phrases.BAD_DATA)
    told = list(case.stated(phrases.DATA_CHANGE, Role.NOTES, Role.CHANGES, Role.DEPLOYS))
    # Without an error to match, a note of something corrupt may be about the service's output.
    for sign in (phrases.BAD_DATA, phrases.ONE_SOURCE) if symptom else ():
        told += case.stated(sign, Role.NOTES)
    told = [p for p in told if p.time is None or case.is_current(p) or case.closeness(p.time)]
    lead = symptom or next(iter(case.symptoms), None)
    if not lead:
        return
    jobs = (passage for passage in case.coincident if passage.file != lead.passage.file)
    told += (passage for passage in jobs if phrases.DATA_CHANGE.search(passage.text))
    inputs = [
        set(phrases.INPUT.findall(p.message)) for p in (lead.pattern.first, lead.pattern.last)
    ]
    stuck = lead.pattern.count > 1 and bool(inputs[0] & inputs[1])
    points = 1.7 if told else 1.4 if stuck else 0
    if symptom:
        record = case.showing(phrases.RECORD) or phrases.RECORD.search(case.bundle.alert)
        points = (3.2 if record else 2.3) * min(1, 0.25 + symptom.weight)
        # Every input going bad at the moment of a deploy is the deploy's doing.
        if case.follows_deploy and lead.pattern.count > 3 and not (stuck or told):
            points -= 0.8
    points += 1.2 * bool(told) + 0.8 * stuck
    if points:
        yield Hypothesis(
            points, CauseClass.DATA, "The service was given bad data.", [lead.passage, *told[:1]]
        )
