"""The geometry of the comparison's charts, in percent of the plot. Templates draw it as SVG."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gate.compare.document import ActedOnRate, OwnerFigures, PairDifference
from gate.compare.formats import day_text
from pilots.findings.outcomes import FindingOutcome

RATED_OUTCOMES = [
    FindingOutcome.ACTED_ON,
    FindingOutcome.ACKNOWLEDGED,
    FindingOutcome.IGNORED,
    FindingOutcome.REJECTED,
]
NARROWEST_LABELLED = 12
"""In percent. A narrower segment gets no label, which would not fit on a phone."""


class Whisker(NamedTuple):
    """A point and its interval."""

    at: float
    lower: float
    upper: float

    @property
    def width(self) -> float:
        return round(self.upper - self.lower, 2)


class Segment(NamedTuple):
    outcome: FindingOutcome
    x: float
    width: float
    label: str


class WeekColumn(NamedTuple):
    x: float
    width: float
    top: float
    """Where the column of all findings starts, from the top. It runs to the bottom."""
    acted_top: float
    title: str


def rate_whisker(rate: ActedOnRate) -> Whisker | None:
    """Place a rate and its interval on an axis from 0% to 100%."""
    if rate.rate is None:
        return None
    return Whisker(*(_percent(value or 0) for value in (rate.rate, rate.lower, rate.upper)))


def gap_whiskers(gaps: Sequence[PairDifference]) -> list[Whisker | None]:
    """Place the gaps and their intervals on one axis, with zero in the middle."""
    reach = 2.1 * max((abs(end or 0) for gap in gaps for end in (gap.lower, gap.upper)), default=0)
    return [
        Whisker(*(_percent(0.5 + (v or 0) / reach) for v in (gap.difference, gap.lower, gap.upper)))
        if gap.difference is not None
        else None
        for gap in gaps
    ]


def outcome_segments(owner: OwnerFigures) -> list[Segment]:
    segments, before = [], 0
    for outcome in RATED_OUTCOMES:
        if count := owner.outcomes[outcome]:
            width = _percent(count / owner.findings)
            label = f"{width:.0f}%" if width >= NARROWEST_LABELLED else ""
            segments.append(Segment(outcome, _percent(before / owner.findings), width, label))
            before += count
    return segments


def week_columns(owner: OwnerFigures, first: date, last: date) -> list[WeekColumn]:
    """One column for each week, scaled to the busiest. `first` and `last` are Mondays."""
    most = max((week.findings for week in owner.weeks), default=0)
    days = (last + timedelta(weeks=1) - first).days
    return [
        WeekColumn(
            x=_percent(((week.week - first).days + 0.7) / days),
            width=_percent(5.6 / days),
            top=_percent(1 - week.findings / most),
            acted_top=_percent(1 - week.acted_on / most),
            title=f"Week of {day_text(week.week)}: {week.acted_on:,} of {week.findings:,} acted on",
        )
        for week in owner.weeks
    ]


def _percent(share: float) -> float:
    return round(100 * share, 2)
