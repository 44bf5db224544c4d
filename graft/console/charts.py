"""Compute chart coordinates, which `templates/console/charts/` draws as SVG.

Positions are percentages of the plot, so a chart fits any width while its text keeps its size.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from math import ceil, floor, log10
from typing import NamedTuple

from gate.document import DayOfVotes
from gate.rule import Score
from gate.thresholds import TARGET_PERCENT
from pilots.lib.stats import MIN_CELL
from pilots.lib.wording import counted, percent

TARGET = TARGET_PERCENT / 100
MAX_DATE_TICKS = 4


class Tick(NamedTuple):
    at: float
    label: str


class Scale(NamedTuple):
    low: float
    high: float

    def at(self, value: float) -> float:
        """Map a value to a position, clamped to the range 0 to 100."""
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(100 * min(max(share, 0), 1), 2)

    def down(self, value: float) -> float:
        """Like `at`, for SVG's y axis, which starts at the top."""
        return round(100 - self.at(value), 2)


def accuracy_scale(lowest: Iterable[float | None]) -> Scale:
    """Choose a scale up to 100% that starts at a round figure below the target and `lowest`."""
    least = min([0.8, *(value for value in lowest if value is not None)])
    tenths = floor(least * 10)
    return Scale((tenths if tenths >= 5 else tenths - tenths % 2) / 10, 1)


def accuracy_ticks(scale: Scale) -> list[Tick]:
    low = round(scale.low * 100)
    step = 5 if low >= 80 else 10 if low >= 50 else 20
    return [Tick(scale.at(value / 100), f"{value}%") for value in range(low, 101, step)]


def round_up(value: float) -> float:
    """Round up to an axis maximum whose half is also a round figure."""
    if value <= 0:
        return 2
    unit = 10.0 ** floor(log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)


class Zone(NamedTuple):
    """A vertical strip of a chart, with its tooltip."""

    x: float
    width: float
    title: str


class Trend(NamedTuple):
    line: str
    band: str
    end: tuple[float, float]
    target: float
    levels: list[Tick]
    dates: list[Tick]
    zones: list[Zone]


def trend(days: Sequence[DayOfVotes]) -> Trend | None:
    """Plot cumulative accuracy and its interval by day. None with fewer than two points."""
    scores, total = {}, Score()
    for day in days:
        total = Score(total.up + day.up, total.down + day.down)
        if total.n >= MIN_CELL:
            scores[day.day] = total
    if len(scores) < 2:
        return None
    # Scale to the final interval. The early ones are so wide that they would flatten the line.
    y = accuracy_scale([total.interval.lower - 0.05, *(s.accuracy for s in scores.values())])
    y = Scale(max(y.low, 0), 1)
    x = Scale(min(scores).toordinal(), max(scores).toordinal())

    def points(value: Callable[[Score], float]) -> list[str]:
        return [f"{x.at(day.toordinal())},{y.down(value(s))}" for day, s in scores.items()]

    upper, lower = points(lambda s: s.interval.upper), points(lambda s: s.interval.lower)
    half_day = 50 / (x.high - x.low)
    zones = []
    for when, score in scores.items():
        middle = x.at(when.toordinal())
        left, right = max(0, middle - half_day), min(100, middle + half_day)
        title = (
            f"By {_short(when)}: {percent(score.accuracy)} of {counted(score.n, 'vote')} "
            f"({percent(score.interval.lower)} to {percent(score.interval.upper)})"
        )
        zones.append(Zone(round(left, 2), round(right - left, 2), title))
    return Trend(
        line=" ".join(points(lambda s: s.accuracy)),
        band=" ".join([*upper, *reversed(lower)]),
        end=(100, y.down(total.accuracy)),
        target=y.down(TARGET),
        levels=[Tick(round(100 - tick.at, 2), tick.label) for tick in accuracy_ticks(y)],
        dates=_date_ticks(min(scores), max(scores), x),
        zones=zones,
    )


class Block(NamedTuple):
    series: int
    y: float
    height: float


class Column(NamedTuple):
    x: float
    blocks: list[Block]
    title: str


class Columns(NamedTuple):
    title: str
    total: str
    series: Sequence[str]
    columns: list[Column]
    width: float
    levels: list[Tick]
    dates: list[Tick]


def columns(
    title: str,
    series: Sequence[str],
    values: Mapping[date, Sequence[float]],
    show: Callable[[float], str] = "{:,.0f}".format,
) -> Columns:
    """Lay out a stacked column chart: a column for each day, a block for each series."""
    x = Scale(min(values).toordinal() - 0.5, max(values).toordinal() + 0.5)
    highest = max(map(sum, values.values()))
    y = Scale(0, round_up(highest if 0 < highest < 1 else max(highest, 2)))
    width = round(70 / (x.high - x.low), 2)
    stacks = []
    for day, parts in values.items():
        blocks = [
            Block(index, y.down(sum(parts[: index + 1])), y.at(part))
            for index, part in enumerate(parts)
            if part
        ]
        figures = ", ".join(f"{name} {show(n)}" for name, n in zip(series, parts, strict=True))
        left = round(x.at(day.toordinal()) - width / 2, 2)
        stacks.append(Column(left, blocks, f"{_short(day)}: {figures}"))
    return Columns(
        title=title,
        total=show(sum(map(sum, values.values()))),
        series=series,
        columns=stacks,
        width=width,
        levels=[Tick(y.down(level), f"{level:,g}") for level in (0, y.high / 2, y.high)],
        dates=_date_ticks(min(values), max(values), x),
    )


def _date_ticks(first: date, last: date, x: Scale) -> list[Tick]:
    span = (last - first).days
    gaps = max(1, min(span, MAX_DATE_TICKS - 1))
    days = sorted({first.toordinal() + ceil(span * step / gaps) for step in range(gaps + 1)})
    return [Tick(x.at(day), _short(date.fromordinal(day))) for day in days]


def _short(day: date) -> str:
    return f"{day.day} {day:%b}"
