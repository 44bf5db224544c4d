"""Hypotheses that need no action: planned work, and a false alarm."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import pairwise

from incidents.replay.investigators.evidence import phrases
from incidents.replay.investigators.evidence import weights as w
from incidents.replay.investigators.evidence.bundle_summary import Passage, Role
from incidents.replay.investigators.evidence.incident_facts import Facts, Hypothesis
from incidents.replay.investigators.evidence.timestamps import (
    DAY,
    find_clocks,
    find_days,
)
from incidents.replay.report import CauseClass

MAX_NOTICES = 200
NOTICE_LINES = 10
"""How far below its heading a notice may give its times."""

_ENTRY = re.compile(r"\W{0,4}(?:[\d-]{10}[T ])?\d\d:\d\d")
"""How a line of a chat or a timeline begins."""
_WEEKDAY = re.compile(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_ROLES = (Role.NOTES, Role.CHANGES, Role.DEPLOYS, Role.LOG, Role.ALERT)


def benign_causes(facts: Facts) -> Iterator[Hypothesis]:
    bug = facts.symptom_with(phrases.BUG)
    points = w.MAINTENANCE_WITH_BUG if bug and bug.weight >= w.LEADING_SYMPTOM else w.MAINTENANCE
    if notice := next(_windows(facts), None):
        text = f"{notice.file} {notice.text}"
        outside = phrases.VENDOR.search(text) or phrases.PUBLIC_HOST.search(facts.messages)
        cause_class = CauseClass.EXTERNAL if outside else CauseClass.INFRASTRUCTURE
        reason = f"It is expected during a planned, scheduled maintenance window: {notice.quote()}"
        summary = "The alert fired during planned maintenance."
        yield Hypothesis(points, cause_class, summary, [notice], no_action=reason)
    for notice in filter(facts.is_current, facts.stated(phrases.FALSE_ALARM, *_ROLES)):
        failing = any(symptom.new and symptom.is_trouble for symptom in facts.symptoms)
        reason = f"It is a false alarm, and the service is healthy: {notice.quote()}"
        summary = "The alert does not reflect a fault in the service."
        points = w.FALSE_ALARM_WITH_ERRORS if failing else w.FALSE_ALARM
        yield Hypothesis(points, CauseClass.CONFIG, summary, [notice], no_action=reason)


def _windows(facts: Facts) -> Iterator[Passage]:
    """The notices of work whose time covers the onset.

    Work that is not called planned must give both its start and its end.
    """
    for notice in list(facts.stated(phrases.PLANNED, *_ROLES))[-MAX_NOTICES:]:
        if facts.onset is None or _covers(_with_details(facts, notice), facts.onset):
            yield notice
    listed = (p for role in _ROLES[:2] for p in facts.bundle.passages[role])
    for notice in listed:
        on_calendar = phrases.CALENDAR.search(notice.file) and not phrases.DOUBT.search(notice.text)
        work = phrases.states(phrases.WORK, notice.text) and not phrases.AFTERMATH.search(
            notice.text
        )
        if facts.onset and (on_calendar or work):
            text = _with_details(facts, notice) if on_calendar else notice.text
            if _spans(text, facts.onset) and _covers(text, facts.onset):
                yield notice


def _with_details(facts: Facts, notice: Passage) -> str:
    """The notice's text, extended by the lines below it until it has a start and an end time."""
    text, near = notice.text, facts.onset or 0
    for role in _ROLES[:3]:
        for passage in facts.bundle.passages[role]:
            if passage.file == notice.file and 0 < passage.line - notice.line <= NOTICE_LINES:
                next_entry = _ENTRY.match(passage.text) and not _spans(passage.text, near)
                if next_entry or _spans(text, near):
                    return text
                text += f"\n{passage.text}"
    return text


def _spans(text: str, near: float) -> list[tuple[float, float]]:
    """The pairs of consecutive times in `text` that could be a start and an end."""
    pairs = pairwise(find_clocks(text, near))
    return [(start, end) for start, end in pairs if end - start > w.MIN_WINDOW]


def _covers(text: str, onset: float) -> bool:
    if phrases.CALLED_OFF.search(text):
        return False
    days = find_days(text, onset)
    if days and not any(-w.DAY_SLACK <= onset - day < DAY + w.DAY_SLACK for day in days):
        return False
    weekdays, today = _WEEKDAY.findall(text), f"{datetime.fromtimestamp(onset, UTC):%A}"
    if not days and weekdays and today not in weekdays:
        return False
    if spans := _spans(text, onset):
        return any(start - w.WINDOW_SLACK <= onset <= end + w.WINDOW_SLACK for start, end in spans)
    if phrases.OTHER_DAY.search(text):
        return False
    if clocks := list(find_clocks(text, onset)):
        # Work that is under way may be announced only after the alert has fired.
        late = w.ANNOUNCED_LATE if phrases.UNDER_WAY.search(text) else w.WINDOW_SLACK
        return any(-late <= onset - clock <= w.OPEN_WINDOW for clock in clocks)
    return bool(days or phrases.UNDER_WAY.search(text))
