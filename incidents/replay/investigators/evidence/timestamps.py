"""Find and parse timestamps in any common format. Times are seconds since the epoch."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Abbreviations that mean different zones in different countries (CST, IST) are left out.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "BST": 1, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}

_MONTH = rf"(?P<month>(?i:{'|'.join(_MONTHS)}))[a-z]{{0,6}}\.?"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d{1,9})?)?"
    r"(?: ?(?P<half>[AaPp])[Mm]\b)?"
    rf"(?: ?(?P<zone>(?:{'|'.join(_ZONES)})\b)"
    # Without seconds before it, `-03:00` is the end of a range.
    r"|(?(second) ?|(?!-))(?P<offset>[+-](?:0\d|1[0-4]):?[034][05])(?!:?\d))?"
)
_AT = r"(?:T|[ _:,]{1,2}| - |,? at |,? from )"
_DATED = [
    rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d)[-/.](?P<day>\d\d){_AT}{_CLOCK}",
    rf"\b(?P<day>\d\d?)[-/ ]{_MONTH}(?:[-/ ](?P<year>\d{{4}}))?{_AT}{_CLOCK}",
    rf"\b{_MONTH} +(?P<day>\d\d?),? (?P<year>\d{{4}}){_AT}{_CLOCK}",
    rf"\b{_MONTH} +(?P<day>\d\d?){_AT}{_CLOCK}(?: (?P<year>20\d\d)\b)?",
    rf"\b(?P<month>\d\d?)/(?P<day>\d\d?)/(?P<year>\d{{4}}){_AT}{_CLOCK}",
    rf"\b(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d{{4}}){_AT}{_CLOCK}",
    rf"^[IWEF](?P<month>\d\d)(?P<day>\d\d) {_CLOCK}",
    r"(?:^\[?|(?:\bts|(?i:time|stamp|date|_at))\w*\"?[=:] ?\"?)"
    r"(?P<epoch>1\d{9})(?:\d{3}){0,3}\b(?:\.\d+)?",
]
_FORMS = [re.compile(form) for form in _DATED]
_CLOCK_ONLY = re.compile(rf"(?<![\w:.]){_CLOCK}")
_DATE_ONLY = [
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d)[-/](?P<day>\d\d)(?!\d)"),
    re.compile(rf"\b(?P<day>\d\d?) {_MONTH}(?: (?P<year>\d{{4}}))?"),
    re.compile(rf"\b{_MONTH} (?P<day>\d\d?)\b(?:,? (?P<year>\d{{4}}))?"),
]


def find_stamp(text: str) -> re.Match[str] | None:
    """The first timestamp in `text`. A bare clock time counts only at its start."""
    first = None
    for form in _FORMS:
        found = form.search(text)
        if found and (first is None or found.start() < first.start()):
            first = found
            if found.start() <= 1:
                break
    return first or _CLOCK_ONLY.search(text[:20])


def find_time(text: str, near: float) -> float | None:
    """The first time in `text`. A missing year or day is the one closest to `near`."""
    stamp = find_stamp(text)
    return _seconds(stamp, near) if stamp else None


def find_days(text: str, near: float) -> list[float]:
    """The start of each day that `text` names."""
    days = (_seconds(found, near) for form in _DATE_ONLY for found in form.finditer(text))
    return [day for day in days if day is not None]


def find_clocks(text: str, near: float) -> Iterator[float]:
    """Each clock time in `text`, on the day that puts it closest to `near`."""
    for found in _CLOCK_ONLY.finditer(re.sub(r"(?<=\d)T(?=\d)", " ", text)):
        if (time := _seconds(found, near)) is not None:
            yield time


def show_time(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def _seconds(stamp: re.Match[str], near: float) -> float | None:
    parts = {name: value for name, value in stamp.groupdict().items() if value}
    if "epoch" in parts:
        return float(parts["epoch"])
    hour = int(parts.get("hour", 0))
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"] in "Pp" else 0)
    if hour > 24:
        return None
    clock = hour * HOUR + int(parts.get("minute", 0)) * MINUTE + int(parts.get("second", 0))
    clock -= _offset(parts)
    times = [day.timestamp() + clock for day in _possible_days(parts, near)]
    return min(times, key=lambda time: abs(time - near), default=None)


def _offset(parts: dict[str, str]) -> int:
    if offset := parts.get("offset"):
        size = int(offset[1:3]) * HOUR + int(offset[-2:]) * MINUTE
        return -size if offset[0] == "-" else size
    return _ZONES[parts.get("zone", "UTC")] * HOUR


def _possible_days(parts: dict[str, str], near: float) -> Iterator[datetime]:
    today = datetime.fromtimestamp(near - near % DAY, UTC)
    if "day" not in parts:
        yield from (today + timedelta(days=step) for step in (-1, 0, 1))
        return
    name = parts["month"].lower()
    month = int(name) if name.isdigit() else _MONTHS.index(name) + 1
    years = [int(parts["year"])] if "year" in parts else range(today.year - 1, today.year + 2)
    # Skip implausible years. Alertmanager writes the year 1 for an alert that has not ended.
    for year in (year for year in years if 1990 < year < 2200):
        with suppress(ValueError):
            yield datetime(year, month, int(parts["day"]), tzinfo=UTC)
