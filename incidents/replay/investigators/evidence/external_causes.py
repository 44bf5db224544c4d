"""Hypotheses outside the repository: infrastructure, vendors, settings and bad data."""

import re
from collections.abc import Iterator

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.bundle_summary import LogLevel, Passage, Role
from incidents.replay.investigators.evidence.incident_facts import Facts, Hypothesis
from incidents.replay.investigators.evidence.symptoms import Symptom
from incidents.replay.investigators.evidence.text_search import names, words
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
            points = w.CERTAIN_FAULT_IN_NOTES if fault.certain else w.POSSIBLE_FAULT_IN_NOTES
            summary = f"The cause is {fault.name}."
            yield Hypothesis(points, CauseClass.INFRASTRUCTURE, summary, told[:1])
    if outage:
        timely = not (outage.time and facts.onset) or abs(outage.time - facts.onset) < w.TIMELY
        points = w.TIMELY_OUTAGE if timely else w.UNTIMELY_OUTAGE
        points += w.OUTAGE_NAMED_IN_ERRORS * _is_named(facts, outage)
        yield Hypothesis(points, CauseClass.EXTERNAL, "An outside service has an outage.", [outage])


def _fault(
    facts: Facts,
    fault: phrases.Fault,
    symptom: Symptom,
    told: list[Passage],
    outage: Passage | None,
) -> Hypothesis:
    points = (w.CERTAIN_FAULT if fault.certain else w.POSSIBLE_FAULT) * _strength(symptom)
    count = symptom.pattern.count
    if not (fault.certain or symptom.frames) and not (symptom.new and count > w.A_FEW):
        points *= w.OLD_FREQUENT_FAULT_FACTOR if count > w.MANY else w.OLD_FAULT_FACTOR
    passages = [symptom.passage, *told]
    host = phrases.PUBLIC_HOST.search(symptom.message)
    if fault.remote and (host or outage or phrases.VENDOR.search(symptom.message)):
        points += w.FAULT_WITH_OUTAGE if outage else 0 if fault.certain else w.FAULT_AT_VENDOR
        who = host[0].rpartition("/")[2] if host else "an outside service"
        summary = f"The cause is outside: calls to {who} fail."
        return Hypothesis(
            points, CauseClass.EXTERNAL, summary, [*passages, *filter(None, [outage])]
        )
    if not fault.certain and facts.follows_deploy and not told:
        points += w.FAULT_AFTER_DEPLOY
    points += w.FAULT_CONFIRMED if told and not fault.remote else 0
    return Hypothesis(points, CauseClass.INFRASTRUCTURE, f"The cause is {fault.name}.", passages)


def _strength(symptom: Symptom) -> float:
    return min(1, w.SYMPTOM_FLOOR + symptom.weight)


def _platform_error(facts: Facts) -> Iterator[Hypothesis]:
    """Blame a database or host whose own log has an error at the onset, in any wording."""
    for pattern in facts.bundle.patterns if facts.symptoms else ():
        first = pattern.first
        severe = pattern.severity is LogLevel.ERROR
        if severe and facts.coincides(first) and phrases.PLATFORM.search(first.file):
            summary = f"What the service runs on reported trouble, in {first.file}."
            yield Hypothesis(w.PLATFORM_ERROR, CauseClass.INFRASTRUCTURE, summary, [first])
            return


def _outage(facts: Facts) -> Passage | None:
    """A notice, from or about a vendor, of an outage at the onset."""
    over = {
        passage.file
        for passage in facts.stated(phrases.RESOLVED, Role.NOTES)
        if passage.time and facts.onset and facts.onset - passage.time > 0
    }
    for notice in filter(facts.is_current, facts.stated(phrases.OUTAGE, Role.NOTES)):
        if notice.file in over and (notice.time or 0) < (facts.onset or 0) - w.RESOLVED_BEFORE:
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
        points = w.NEW_SETTING_ERROR if complaint.new or complaint.frames else w.OLD_SETTING_ERROR
        points *= _strength(complaint)
        summary = "A setting or credential outside the repository is missing or wrong."
        yield Hypothesis(points, CauseClass.CONFIG, summary, [complaint.passage])
    notes = set(facts.bundle.passages[Role.NOTES])
    everyday = words(facts.rollout.passage.text) if facts.rollout.passage else set()
    for change in facts.setting_changes:
        close = facts.closeness(change.time)
        if close is None or (change in notes and facts.is_current(change)):
            close = max(close or 0, w.UNDATED_SETTING)
        shared = words(change.text) & facts.distinctive - everyday
        points = w.SETTING_CHANGE + w.PER_SETTING_WORD * min(len(shared), w.MAX_SETTING_WORDS)
        points += w.SETTING_ECHOED if _echoes(change.text, facts.messages) else 0
        points += w.SETTING_WITH_ERROR if complaint else 0
        points *= close
        if change.time and facts.onset and 0 <= facts.onset - change.time <= w.RIGHT_AFTER_SETTING:
            points += w.FOLLOWS_SETTING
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
    # Match whole tokens. A number after a colon may be a port, but skip one inside a time.
    edges = r"(?<![\w.-])(?<!\b\d\d:){}(?![\w-])"
    return any(re.search(edges.format(re.escape(one)), messages) for one in keys + values)


def _data(facts: Facts) -> Iterator[Hypothesis]:
    symptom = facts.symptom_with(phrases.BAD_DATA)
    told = list(facts.stated(phrases.DATA_CHANGE, Role.NOTES, Role.CHANGES, Role.DEPLOYS))
    # Count notes of corruption only if the logs have a data error, or they may be about our output.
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
    points = w.DATA_NOTE_ALONE if told else w.STUCK_RECORD_ALONE if stuck else 0
    if symptom:
        record = facts.symptom_with(phrases.RECORD) or phrases.RECORD.search(facts.bundle.alert)
        points = (w.DATA_ERROR_IN_RECORD if record else w.DATA_ERROR) * _strength(symptom)
        # If many inputs fail right after a deploy, the deploy is the likelier cause.
        if facts.follows_deploy and lead.pattern.count > w.SEVERAL and not (stuck or told):
            points += w.DATA_ERROR_AFTER_DEPLOY
    points += w.DATA_NOTE * bool(told) + w.STUCK_RECORD * stuck
    if points:
        yield Hypothesis(
            points, CauseClass.DATA, "The service was given bad data.", [lead.passage, *told[:1]]
        )
