"""Windows of whole UTC days."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.db.models import DateField, Q
from django.db.models.functions import Cast

from pilots.lib.errors import UsageError

EARLIEST = date(1970, 1, 1)
LATEST = date(2999, 12, 31)


def today() -> date:
    return datetime.now(UTC).date()


def midnight(day: date) -> datetime:
    return datetime.combine(day, time.min, UTC)


def utc_day(field: str) -> Cast:
    """A time column's UTC date. `TruncDate` would call back into Python for each row on SQLite."""
    return Cast(field, DateField())


def parse_day(text: str) -> date:
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text.strip()):
        with suppress(ValueError):
            return _in_range(date.fromisoformat(text.strip()))
    raise UsageError(f"{text[:40]!r} is not a date in the form YYYY-MM-DD")


def parse_time(text: str) -> datetime:
    """Read a time with a zone, or a bare date as its UTC midnight."""
    with suppress(UsageError):
        return midnight(parse_day(text))
    return parse_moment(text)


def parse_moment(text: str) -> datetime:
    """Read an ISO 8601 time with a zone."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise UsageError(f"{text[:40]!r} is not a time such as 2026-11-01T09:30:00Z") from None
    if moment.tzinfo is None:
        raise UsageError(f"{text[:40]!r} has no time zone: add Z or an offset such as +01:00")
    _in_range(moment.date())
    return moment.astimezone(UTC)


def _in_range(day: date) -> date:
    if not EARLIEST <= day <= LATEST:
        raise UsageError(f"{day} is not between {EARLIEST} and {LATEST}")
    return day


@dataclass(frozen=True)
class Window:
    """The days from `since`, included, to `until`, excluded."""

    since: date
    until: date

    def __post_init__(self) -> None:
        if _in_range(self.since) >= _in_range(self.until):
            raise UsageError(
                f"the window is empty or reversed: it starts on {self.since} "
                f"and ends before {self.until}"
            )

    @property
    def start(self) -> datetime:
        return midnight(self.since)

    @property
    def end(self) -> datetime:
        return midnight(self.until)

    @property
    def days(self) -> int:
        return (self.until - self.since).days

    def dates(self) -> Iterator[date]:
        return (self.since + timedelta(offset) for offset in range(self.days))

    def holds(self, field: str) -> Q:
        """The filter for rows whose time `field` is in the window."""
        return Q(**{f"{field}__gte": self.start, f"{field}__lt": self.end})

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment < self.end
