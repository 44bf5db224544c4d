"""Compute a comparison, from either GitHub's rows or stored ones. Pure functions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from statistics import median
from typing import Any

from gate.compare.cost import Pricing, cost_of
from gate.compare.document import (
    UNLABELLED,
    ActedOnRate,
    BotComparison,
    BotFigures,
    BotSpan,
    FindingCounts,
    OwnerFigures,
    WeekOfFindings,
)
from gate.compare.intervals import acted_on_rate
from gate.compare.pairs import judge_pairs, shared_scores
from gate.compare.rows import PullRow
from gate.compare.tally import FindingsTally, OwnerTally
from gate.confidence import total
from gate.rule import Score
from pilots.findings.outcomes import FindingOutcome, PullState, Severity
from pilots.lib.stats import MIN_CELL
from pilots.lib.window import Window

MOST_SKIPPED = 0.05
"""If a greater share of threads is skipped, what is left may not be a fair sample."""


def compare(
    pulls: Iterable[PullRow],
    window: Window,
    *,
    repositories: Collection[str] = (),
    bots: Collection[str] | None = None,
    prices: Mapping[str, Sequence[Pricing]] | None = None,
    incomplete: Sequence[str] = (),
    made_up: bool = False,
) -> BotComparison:
    """Compare `bots`, or else every bot with a finding, in one pass over `pulls`.

    `pulls` must be all those opened in the window, except by excluded authors. `incomplete` has a
    clause for each reason why some are missing; if it has any, no bot is ranked. `incomplete` and
    `bots` are read after the pass, so the generator of `pulls` may add to them.
    """
    tally = FindingsTally(pulls)
    if bots is None:
        bots = [name for name, owner in tally.owners.items() if name and owner.kinds]
    names = sorted(set(bots))
    threads = tally.skipped + sum(owner.kinds.total() for owner in tally.owners.values())
    if too_many_skipped(tally.skipped, threads):
        incomplete = [*incomplete, f"{tally.skipped:,} of {threads:,} threads could not be read"]
    return BotComparison(
        since=window.since,
        until=window.until,
        repositories=sorted({*repositories, *tally.timelines}),
        made_up=made_up,
        prs=sum(len(timeline.opened) for timeline in tally.timelines.values()),
        incomplete=list(incomplete),
        skipped=tally.skipped,
        bots=[_bot_figures(tally, name, (prices or {}).get(name, ())) for name in names],
        people=OwnerFigures(**_owner_figures(tally.owners[None])),
        pairs=judge_pairs(shared_scores(tally.timelines.values(), names), ranked=not incomplete),
    )


def too_many_skipped(skipped: int, threads: int) -> bool:
    """Whether collection counts as incomplete. `threads` includes the skipped ones."""
    return skipped >= MIN_CELL and skipped > MOST_SKIPPED * threads


def _owner_figures(owner: OwnerTally) -> dict[str, Any]:
    outcomes = dict.fromkeys(FindingOutcome, 0)
    for kind, count in owner.kinds.items():
        outcomes[kind.outcome] += count
    scores: Counter[Score] = Counter()
    weeks: defaultdict[int, Counter[Score]] = defaultdict(Counter)
    for (day, score), count in owner.scores_by_day.items():
        scores[score] += count
        weeks[day - date.fromordinal(day).weekday()][score] += count
    rate = acted_on_rate(scores)
    totals = {date.fromordinal(monday): total(weeks[monday]) for monday in sorted(weeks)}
    return {
        "findings": total(scores).n,
        "outcomes": outcomes,
        "acted_on": ActedOnRate(rate=rate.value, lower=rate.lower, upper=rate.upper)
        if rate
        else ActedOnRate(),
        "weeks": [
            WeekOfFindings(week=monday, findings=score.n, acted_on=score.up)
            for monday, score in totals.items()
        ],
    }


def _bot_figures(tally: FindingsTally, name: str, plans: Sequence[Pricing]) -> BotFigures:
    owner = tally.owners[name]
    figures = _owner_figures(owner)
    acted_on = figures["outcomes"][FindingOutcome.ACTED_ON]
    prs = sum(len(timeline.within(name)) for timeline in tally.timelines.values())
    active = {
        repository: timeline.spans[name]
        for repository, timeline in sorted(tally.timelines.items())
        if name in timeline.spans
    }
    spans = [
        BotSpan(repository=at, first=span.first, last=span.last) for at, span in active.items()
    ]
    reviews = {repository: span.spoke for repository, span in active.items()}
    return BotFigures(
        name=name,
        prs=prs,
        **figures,
        acted_on_per_100_prs=100 * acted_on / prs if prs else None,
        by_severity=_by_severity(owner),
        alone=owner.alone,
        minutes_to_first_comment=max(median(owner.minutes), 0) if owner.minutes else None,
        unavailable=owner.unavailable,
        cost=cost_of(plans, spans, reviews=reviews, acted_on=acted_on),
        spans=spans,
    )


def _by_severity(owner: OwnerTally) -> dict[str, FindingCounts]:
    findings: Counter[str] = Counter()
    acted_on: Counter[str] = Counter()
    for kind, count in owner.kinds.items():
        if kind.state == PullState.MERGED:
            findings[kind.severity or UNLABELLED] += count
        if kind.outcome == FindingOutcome.ACTED_ON:
            acted_on[kind.severity or UNLABELLED] += count
    return {
        level: FindingCounts(findings=findings[level], acted_on=acted_on[level])
        for level in (*Severity.values, UNLABELLED)
    }
