"""Hypotheses outside the repository: infrastructure, vendors, settings and bad data."""

import re
from collections.abc import Iterator

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence.bundle_summary import Passage, Role, Severity
from incidents.replay.investigators.evidence.incident_facts import Facts, Hypothesis
from incidents.replay.investigators.evidence.symptoms import Symptom
from incidents.replay.investigators.evidence.text_search import names, words
from incidents.replay.investigators.evidence.timestamps import MINUTE
from incidents.replay.report import CauseClass


def external_causes(facts: Facts) -> Iterator[Hypothesis]:
    for finder in (_faults, _platform_error, _config, _data):
        yield from finder(facts)


def _faults(facts: Facts) -> Iterator[Hypothesis]:
    outage = _outage(facts)
    for fault in phrases.FAULTS:
        told = [
            p for p in facts.stated(fault.pattern, Role.NOTES, Role.ALERT) if facts.is_current(p)
        ]
        told += (passage for passage in facts.coincident if fault.pattern.search(passage.text))
        if symptom := facts.symptom_with(fault.pattern):
            yield _fault(facts, fault, symptom, told[:1], outage)
        if told and not fault.remote:
            points = 3.4 if fault.certain else 2.4
            summary = f"The cause is {fault.name}."
            yield Hypothesis(points, CauseClass.INFRASTRUCTURE, summary, told[:1])
    if outage:
        timely = not (outage.time and facts.onset) or abs(outage.time - facts.onset) < 45 * MINUTE
        points = (3.4 if timely else 1.9) + 1.2 * _is_named(facts, outage)
        yield Hypothesis(points, CauseClass.EXTERNAL, "An outside service has an outage.", [outage])


def _fault(
    facts: Facts,
    fault: phrases.Fault,
    symptom: Symptom,
    told: list[Passage],
    outage: Passage | None,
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
    if not fault.certain and facts.follows_deploy and not told:
        points -= 0.5
    points += 0.6 if told and not fault.remote else 0
    return Hypothesis(points, CauseClass.INFRASTRUCTURE, f"The cause is {fault.name}.", passages)


def _platform_error(facts: Facts) -> Iterator[Hypothesis]:
    """Blame a database or host whose own log has an error at the onset, in any wording."""
    for pattern in facts.bundle.patterns if facts.symptoms else ():
        first = pattern.first
        severe = pattern.severity is Severity.ERROR
        if severe and facts.coincides(first) and phrases.PLATFORM.search(first.file):
            summary = f"What the service runs on reported trouble, in {first.file}."
            yield Hypothesis(3.3, CauseClass.INFRASTRUCTURE, summary, [first])
            return


def _outage(facts: Facts) -> Passage | None:
    """A notice, from or about a vendor, of an outage at the onset."""
    over = {
        passage.file
        for passage in facts.stated(phrases.RESOLVED, Role.NOTES)
        if passage.time and facts.onset and facts.onset - passage.time > 0
    }
    for notice in filter(facts.is_current, facts.stated(phrases.OUTAGE, Role.NOTES)):
        if notice.file in over and (notice.time or 0) < (facts.onset or 0) - 15 * MINUTE:
            continue
        text = f"{notice.file} {notice.text}"
        foreign = phrases.VENDOR.search(text) or phrases.PUBLIC_HOST.search(text)
        if phrases.NOTICE_FILE.search(notice.file) or (
            (foreign or _is_named(facts, notice)) and not phrases.OUR_OWN.search(text)
        ):
            return notice
    return None


def _is_named(facts: Facts, notice: Passage) -> bool:
    """Whether the errors name the notice's sender or subject."""
    proper = [name for name in names(notice.text) & names(facts.messages) if name.istitle()]
    senders = [notice.file.rpartition(".")[0], *re.findall(r"(?<=@)\w+", notice.text)]
    return not facts.distinctive.isdisjoint(words(" ".join(senders + proper)))


def _config(facts: Facts) -> Iterator[Hypothesis]:
    complaint = facts.symptom_with(phrases.BAD_SETTING)
    if complaint:
        points = (3.4 if complaint.new or complaint.frames else 1.8) * min(
            1, 0.25 + complaint.weight
        )
        summary = "A setting or credential outside the repository is missing or wrong."
        yield Hypothesis(points, CauseClass.CONFIG, summary, [complaint.passage])
    notes = set(facts.bundle.passages[Role.NOTES])
    everyday = words(facts.rollout.passage.text) if facts.rollout.passage else set()
    for change in facts.setting_changes:
        close = facts.closeness(change.time)
        if close is None or (change in notes and facts.is_current(change)):
            close = max(close or 0, 0.55)
        shared = words(change.text) & facts.distinctive - everyday
        echoed = _echoes(change.text, facts.messages)
        points = close * (2.2 + 1.1 * min(len(shared), 2) + (2.8 if echoed else 0))
        points += close * (1.5 if complaint else 0)
        if change.time and facts.onset and 0 <= facts.onset - change.time <= 10 * MINUTE:
            points += 0.6
        yield Hypothesis(
            points, CauseClass.CONFIG, "A change of configuration caused it.", [change]
        )


def _echoes(change: str, messages: str) -> bool:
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
    return any(re.search(edges.format(re.escape(one)), messages) for one in keys + values)


def _data(facts: Facts) -> Iterator[Hypothesis]:
    symptom = facts.symptom_with(phrases.BAD_DATA)
    told = list(facts.stated(phrases.DATA_CHANGE, Role.NOTES, Role.CHANGES, Role.DEPLOYS))
    # Count notes of corruption only beside a data error: alone, they may describe our output.
    for phrase in (phrases.BAD_DATA, phrases.ONE_SOURCE) if symptom else ():
        told += facts.stated(phrase, Role.NOTES)
    told = [p for p in told if p.time is None or facts.is_current(p) or facts.closeness(p.time)]
    lead = symptom or next(iter(facts.symptoms), None)
    if not lead:
        return
    jobs = (passage for passage in facts.coincident if passage.file != lead.passage.file)
    told += (passage for passage in jobs if phrases.DATA_CHANGE.search(passage.text))
    inputs = [
        set(phrases.INPUT.findall(p.message)) for p in (lead.pattern.first, lead.pattern.last)
    ]
    stuck = lead.pattern.count > 1 and bool(inputs[0] & inputs[1])
    points = 1.7 if told else 1.4 if stuck else 0
    if symptom:
        record = facts.symptom_with(phrases.RECORD) or phrases.RECORD.search(facts.bundle.alert)
        points = (3.2 if record else 2.3) * min(1, 0.25 + symptom.weight)
        # If many inputs fail right after a deploy, the deploy is the likelier cause.
        if facts.follows_deploy and lead.pattern.count > 3 and not (stuck or told):
            points -= 0.8
    points += 1.2 * bool(told) + 0.8 * stuck
    if points:
        yield Hypothesis(
            points, CauseClass.DATA, "The service was given bad data.", [lead.passage, *told[:1]]
        )
