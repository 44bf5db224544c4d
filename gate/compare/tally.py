"""Count everything that the comparison needs, in one pass over pull requests in any order.

A bot's spans are known only at the end. Until then, arrays keep a few bytes for each merged
pull request and each bot that commented on it. Nothing is kept for each finding.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from gate.compare.rows import CardRow, PullRow
from gate.rule import Score
from pilots.findings.outcomes import FindingOutcome, FindingRow, PullState, outcome_of

_SILENT = Score()


class FindingKind(NamedTuple):
    """A finding's severity, and the fields that decide its outcome."""

    state: str
    severity: str | None
    lines_changed: bool | None
    response: str | None
    resolved_by: str | None

    @property
    def outcome(self) -> FindingOutcome:
        return outcome_of(self.state, self.lines_changed, self.response, self.resolved_by).outcome


@dataclass
class OwnerTally:
    """The counts of one bot, or of the people. A `Score` is (acted on, not acted on)."""

    kinds: Counter[FindingKind] = field(default_factory=Counter)
    scores_by_day: Counter[tuple[int, Score]] = field(default_factory=Counter)
    """Merged pull requests with a finding, by the ordinal of their opening day and their score."""
    alone: int = 0
    unavailable: int = 0
    minutes: "array[float]" = field(default_factory=lambda: array("d"))


@dataclass
class ActiveSpan:
    """A bot's activity in one repository, from the first pull request's opening to the last's."""

    first: datetime
    last: datetime
    spoke: int = 0
    """Pull requests in any state with a finding or a review card."""
    positions: "array[int]" = field(default_factory=lambda: array("L"))
    """The merged pull requests on which it has a finding, as indexes of `Timeline.opened`."""
    scores: list[Score] = field(default_factory=list)


@dataclass
class Timeline:
    """One repository's merged pull requests, and each bot's span over them."""

    opened: "array[float]" = field(default_factory=lambda: array("d"))
    spans: dict[str, ActiveSpan] = field(default_factory=dict)

    def sort(self) -> None:
        """Put the pull requests in order of opening. Call it before `within` or `scores_of`."""
        order = sorted(range(len(self.opened)), key=self.opened.__getitem__)
        ranks = array("L", [0]) * len(order)
        for rank, position in enumerate(order):
            ranks[position] = rank
        self.opened = array("d", map(self.opened.__getitem__, order))
        for span in self.spans.values():
            span.positions = array("L", map(ranks.__getitem__, span.positions))

    def within(self, *bots: str) -> range:
        """The indexes of the pull requests that lie in the spans of all these bots."""
        if not all(bot in self.spans for bot in bots):
            return range(0)
        first = max(self.spans[bot].first for bot in bots).timestamp()
        last = min(self.spans[bot].last for bot in bots).timestamp()
        return range(bisect_left(self.opened, first), bisect_right(self.opened, last))

    def scores_of(self, bot: str) -> list[Score]:
        """The bot's score on every pull request, including those on which it was silent."""
        scores, span = [_SILENT] * len(self.opened), self.spans[bot]
        for position, score in zip(span.positions, span.scores, strict=True):
            scores[position] = score
        return scores


@dataclass(slots=True)
class _KindCount:
    is_acted_on: bool
    count: int = 0


_Places = dict[str | None, list[int | None]]
"""By owner, the place of each of its findings on one pull request."""


class FindingsTally:
    def __init__(self, pulls: Iterable[PullRow]) -> None:
        self.owners: defaultdict[str | None, OwnerTally] = defaultdict(OwnerTally)
        """By bot name. None is the people."""
        self.timelines: defaultdict[str, Timeline] = defaultdict(Timeline)
        self.skipped = 0
        self._kinds: dict[tuple[Any, ...], _KindCount] = {}
        """By owner and `FindingKind`, as one plain tuple."""
        for repository, opened_at, state, findings, cards, skipped in pulls:
            self.skipped += skipped
            self._add(self.timelines[repository], opened_at, state, findings, cards)
        for (owner, *kind), counted in self._kinds.items():
            self.owners[owner].kinds[FindingKind(*kind)] = counted.count
        for timeline in self.timelines.values():
            timeline.sort()

    def _add(
        self,
        timeline: Timeline,
        opened_at: datetime,
        state: str,
        findings: Sequence[FindingRow],
        cards: Sequence[CardRow],
    ) -> None:
        first_posts: dict[str, datetime] = {}
        places: _Places = {}
        acted_places: _Places = {}
        kinds = self._kinds
        # Most of a comparison's time is spent here, so one loop does all the work on a finding.
        for bot, posted_at, severity, changed, response, resolver, place in findings:
            key = (bot, state, severity, changed, response, resolver)
            if (kind := kinds.get(key)) is None:
                outcome = FindingKind(*key[1:]).outcome
                kind = kinds[key] = _KindCount(outcome == FindingOutcome.ACTED_ON)
            kind.count += 1
            if bot in places:
                places[bot].append(place)
                if bot and posted_at < first_posts[bot]:
                    first_posts[bot] = posted_at
            else:
                places[bot], acted_places[bot] = [place], []
                if bot:
                    first_posts[bot] = posted_at
            if kind.is_acted_on:
                acted_places[bot].append(place)
        unavailable = set()
        for bot, posted_at, is_unavailable in cards:
            if is_unavailable:
                unavailable.add(bot)
            elif bot not in first_posts or posted_at < first_posts[bot]:
                first_posts[bot] = posted_at

        for bot in (*first_posts, *unavailable):
            if (span := timeline.spans.get(bot)) is None:
                timeline.spans[bot] = ActiveSpan(opened_at, opened_at)
            elif opened_at > span.last:
                span.last = opened_at
            elif opened_at < span.first:
                span.first = opened_at
        merged = state == _MERGED
        for bot, posted_at in first_posts.items():
            timeline.spans[bot].spoke += 1
            if merged:
                self.owners[bot].minutes.append((posted_at - opened_at).total_seconds() / 60)
        if merged:
            for bot in unavailable:
                self.owners[bot].unavailable += 1
            self._add_merged(timeline, opened_at, places, acted_places)

    def _add_merged(
        self, timeline: Timeline, opened_at: datetime, places: _Places, acted_places: _Places
    ) -> None:
        position, day = len(timeline.opened), opened_at.toordinal()
        timeline.opened.append(opened_at.timestamp())
        for bot, acted in acted_places.items():
            owner, score = self.owners[bot], _score(len(acted), len(places[bot]) - len(acted))
            owner.scores_by_day[day, score] += 1
            if bot:
                span = timeline.spans[bot]
                span.positions.append(position)
                span.scores.append(score)
                if acted:
                    owner.alone += _count_alone(bot, acted, places)


def _count_alone(bot: str, acted: list[int | None], places: _Places) -> int:
    """Count the `acted` places that no other bot flagged. An unknown place matches every place."""
    others: set[int | None] = set()
    for other in places:
        if other and other != bot:
            others.update(places[other])
    if not others:
        return len(acted)
    return 0 if None in others else len([p for p in acted if p is not None and p not in others])


_MERGED = PullState.MERGED.value
_score = cache(Score)  # equal scores share one object, so a list of them costs 8 bytes an item
