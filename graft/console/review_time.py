"""Shadow against baseline, as the gate's page and a run's page draw it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

from gate.markdown.review_time import OBSTACLES, STANDINGS
from graft.core.stats import MIN_CELL
from metrics.review_time.aggregates import Outcomes, Spread
from metrics.review_time.comparison import Comparison, ReviewTime, Shift, Standing, standing
from metrics.review_time.wording import TOO_FEW, cell, duration

AUTHORS = {"all": "all pull requests", "agent": "agents’", "human": "people’s"}
TONES = {Standing.MET: "good", Standing.MISSED: "bad"}


class Bar(NamedTuple):
    period: str
    minutes: float
    """0 where there are too few to show."""
    median: str
    note: str


class Row(NamedTuple):
    label: str
    bars: tuple[Bar, Bar]
    change: str
    interval: str


class ReviewTimeView:
    def __init__(self, groups: Mapping[str, Comparison]) -> None:
        self.rows = list(_rows(groups)) if groups else []
        self.longest = max((bar.minutes for row in self.rows for bar in row.bars), default=0)
        self.fewer_approved = any(group.fewer_approved for group in groups.values())
        self.not_compared: dict[str, list[str]] = {}
        self.days_unread = 0
        self._set_standing(standing(groups["agent"]) if groups else Standing.NO_DATA)

    @classmethod
    def of(cls, section: ReviewTime) -> Self:
        view = cls({name: group for name in AUTHORS if (group := getattr(section, name))})
        view._set_standing(section.agent_standing)
        names = defaultdict(list)
        for runs in section.repositories:
            if runs.not_compared:
                names[OBSTACLES[runs.not_compared]].append(runs.full_name)
            else:
                view.days_unread = max(view.days_unread, runs.days_unread)
        view.not_compared = dict(names)
        return view

    def _set_standing(self, found: Standing) -> None:
        self.standing, self.tone = STANDINGS[found], TONES.get(found, "wait")


def _rows(groups: Mapping[str, Comparison]) -> Iterator[Row]:
    for name, group in groups.items():
        notes = _unapproved(group.baseline), _unapproved(group.shadow)
        yield _row(f"First approval, {AUTHORS[name]}", group.minutes_to_first_approval, *notes)
        worked = group.working_minutes_to_first_approval
        if worked.baseline.n or worked.shadow.n:
            yield _row("The same in working hours", worked)
    every = groups["all"]
    notes = f", {every.baseline.still_open:,} open", f", {every.shadow.still_open:,} open"
    yield _row(f"Merge, {AUTHORS['all']}", every.minutes_to_merge, *notes)


def _unapproved(outcomes: Outcomes) -> str:
    return f", {outcomes.waiting:,} waiting, {outcomes.never_reviewed:,} never reviewed"


def _row(label: str, shift: Shift, before: str = "", after: str = "") -> Row:
    bars = _bar("Baseline", shift.baseline, before), _bar("Shadow", shift.shadow, after)
    if not (bounds := shift.minutes_interval):
        return Row(label, bars, TOO_FEW, "")
    if shift.change is not None and (share := shift.change_interval):
        return Row(
            label, bars, f"{shift.change:+z.0%}", f"{share.lower:+z.0%} to {share.upper:+z.0%}"
        )
    # A share of a baseline that may be 0 minutes means nothing.
    change = _signed(bars[1].minutes - bars[0].minutes)
    return Row(label, bars, change, f"{_signed(bounds.lower)} to {_signed(bounds.upper)}")


def _bar(period: str, spread: Spread, left_out: str) -> Bar:
    minutes = (spread.median or 0) if spread.n >= MIN_CELL else 0
    return Bar(period, minutes, cell(spread.median, spread.n), f"{spread.n:,} timed{left_out}")


def _signed(minutes: float) -> str:
    return f"{'-' if minutes < 0 else '+'}{duration(abs(minutes))}"
