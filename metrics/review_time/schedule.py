"""Working hours, written as `Mon-Fri 09:00-18:00 Europe/Berlin except 2026-12-25`."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from itertools import groupby
from zoneinfo import ZoneInfo, available_timezones

from pilots.lib.errors import UsageError
from pilots.lib.window import parse_day

EXAMPLE = "Mon-Fri 09:00-18:00 Europe/Berlin"
MAX_HOLIDAYS = 1000
MAX_LENGTH = 20_000
DAY = timedelta(days=1)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

_DASH = r" ?[-–] ?"
_CLOCK = r"([0-9]{1,2})(?::([0-5][0-9]))?"


@dataclass(frozen=True)
class Schedule:
    """One shift on each working day. A shift that passes midnight belongs to the day it starts."""

    days: frozenset[int]
    """Monday is 0."""
    opens: timedelta
    closes: timedelta
    """Both are wall-clock offsets from the day's midnight."""
    zone: ZoneInfo
    holidays: frozenset[date] = frozenset()

    def worked(self, start: datetime, end: datetime) -> timedelta:
        """Sum the real time spent in shifts between two moments, allowing for daylight saving."""
        total = timedelta()
        day = start.astimezone(self.zone).date() - DAY
        last = end.astimezone(self.zone).date() + DAY  # clocks can go back across midnight
        while day <= last:
            if day.weekday() in self.days and day not in self.holidays:
                opens = max(start, self._moment(day, self.opens))
                closes = min(end, self._moment(day, self.closes))
                if opens < closes:
                    total += closes - opens
                    start = closes  # a skipped hour can push one shift into the next
            day += DAY
        return total

    def _moment(self, day: date, on_the_clock: timedelta) -> datetime:
        # Python does arithmetic within a zone on the wall clock. Return UTC for real durations.
        return (datetime.combine(day, time.min, self.zone) + on_the_clock).astimezone(UTC)

    @property
    def days_text(self) -> str:
        spans = []
        for _, span in groupby(enumerate(sorted(self.days)), lambda pair: pair[1] - pair[0]):
            first, *rest = (WEEKDAYS[day][:3].title() for _, day in span)
            spans.append("-".join([first, *rest[-1:]]))
        return ",".join(spans)

    @property
    def hours_text(self) -> str:
        ends = (self.opens, self.closes - DAY if self.closes > DAY else self.closes)
        return "-".join(
            "{:02}:{:02}".format(*divmod(int(e.total_seconds()) // 60, 60)) for e in ends
        )

    @property
    def holidays_text(self) -> str:
        return " ".join(map(str, sorted(self.holidays)))

    def __str__(self) -> str:
        """The canonical text, so that equal schedules compare equal as strings."""
        week = f"{self.days_text} {self.hours_text} {self.zone.key}"
        return f"{week} except {self.holidays_text}" if self.holidays else week


def parse_schedule(text: str) -> Schedule:
    if len(text) > MAX_LENGTH:
        raise UsageError(f"the working hours are over the limit of {MAX_LENGTH:,} characters")
    parts = re.fullmatch(
        r"(?P<days>[^0-9]+) (?P<hours>[0-9][-–0-9: ]*) (?P<zone>[a-z]\S*)(?: except (?P<off>.+))?",
        " ".join(text.split()),
        re.IGNORECASE,
    )
    if not parts:
        raise UsageError(f"{text[:60]!r} is not days, hours and a time zone, such as {EXAMPLE!r}")
    return Schedule(
        parse_days(parts["days"]),
        *parse_hours(parts["hours"]),
        parse_zone(parts["zone"]),
        parse_holidays(parts["off"] or ""),
    )


def parse_days(text: str) -> frozenset[int]:
    """Read days and spans of days, which may pass Sunday: `Mon-Wed,Fri` or `Sun-Thu`."""
    days: set[int] = set()
    for span in re.split("[ ,]+", re.sub(_DASH, "-", " ".join(text.split())).strip(",")):
        first, dash, last = span.partition("-")
        start, end = _weekday(first), _weekday(last if dash else first)
        days.update((start + step) % 7 for step in range((end - start) % 7 + 1))
    return frozenset(days)


def _weekday(word: str) -> int:
    for day, name in enumerate(WEEKDAYS):
        if len(word) >= 3 and name.startswith(word.lower()):
            return day
    raise UsageError(f"{word[:40]!r} is not a day of the week, such as Mon")


def parse_hours(text: str) -> tuple[timedelta, timedelta]:
    """Read `09:00-18:00` or `9-18`. Hours that end before they start end on the next day."""
    if match := re.fullmatch(_CLOCK + _DASH + _CLOCK, " ".join(text.split())):
        opens = timedelta(hours=int(match[1]), minutes=int(match[2] or 0))
        closes = timedelta(hours=int(match[3]), minutes=int(match[4] or 0))
        if closes < opens and not (match[2] and match[4]):
            # `9-5` is far more often an office day than a shift of twenty hours.
            raise UsageError(
                f"{text.strip()!r} ends before it starts: use the 24-hour clock, "
                "and write a night shift in full, as 22:00-06:00"
            )
        if opens < DAY and closes <= DAY and opens != closes:
            return opens, closes if closes > opens else closes + DAY
    raise UsageError(f"{text[:40]!r} is not hours such as 09:00-18:00")


def parse_zone(text: str) -> ZoneInfo:
    if name := _zone_names().get(text.strip().lower()):
        return ZoneInfo(name)
    raise UsageError(f"{text[:40]!r} is not a time zone such as Europe/Berlin")


@cache
def _zone_names() -> dict[str, str]:
    # `localtime` would mean something else on each host.
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def parse_holidays(text: str) -> frozenset[date]:
    words = text.replace(",", " ").split()
    if len(words) > MAX_HOLIDAYS:
        raise UsageError(f"the holidays are over the limit of {MAX_HOLIDAYS:,} dates")
    return frozenset(map(parse_day, words))
