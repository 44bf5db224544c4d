"""Judge each pair of bots on the pull requests that they share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from math import ceil

from gate.compare.document import BotPair, PairDifference, PairVerdict
from gate.compare.intervals import PairedScores, rate_difference, yield_difference
from gate.compare.tally import Timeline
from gate.rule import Score
from pilots.lib.stats import Estimate

MIN_SHARED_PRS = 30
MEASURES = 2
FALSE_ALARMS = 0.04
"""The chance of ranking equal bots. It is under 5% because the intervals are approximate."""


def shared_scores(
    timelines: Iterable[Timeline], bots: Sequence[str]
) -> Mapping[tuple[str, str], PairedScores]:
    """For each pair, both bots' scores on the merged pull requests within both their spans."""
    shared: dict[tuple[str, str], Counter[tuple[Score, Score]]]
    shared = {pair: Counter() for pair in combinations(bots, 2)}
    for timeline in timelines:
        scores = {bot: timeline.scores_of(bot) for bot in bots if bot in timeline.spans}
        for a, b in combinations(scores, 2):
            both = timeline.within(a, b)
            part = slice(both.start, both.stop)
            shared[a, b].update(zip(scores[a][part], scores[b][part], strict=True))
    return shared


def judge_pairs(shared: Mapping[tuple[str, str], PairedScores], *, ranked: bool) -> list[BotPair]:
    """Give each pair a verdict. All measures of all pairs share `FALSE_ALARMS` (Bonferroni)."""
    comparable = sum(sum(paired.values()) >= MIN_SHARED_PRS for paired in shared.values())
    alpha = FALSE_ALARMS / (MEASURES * max(comparable, 1))
    return [_judge(a, b, paired, alpha, ranked) for (a, b), paired in shared.items()]


def _judge(a: str, b: str, paired: PairedScores, alpha: float, ranked: bool) -> BotPair:
    prs = sum(paired.values())
    estimates = [yield_difference(paired, alpha), rate_difference(paired, alpha)]
    by_yield, by_rate = map(_difference, estimates)
    signs = {by_yield.sign, by_rate.sign} - {0}
    ahead = more_prs = None
    if prs < MIN_SHARED_PRS:
        verdict = PairVerdict.NOT_COMPARABLE
    elif not ranked:
        verdict = PairVerdict.INCOMPLETE
    elif len(signs) == MEASURES:
        verdict = PairVerdict.TRADE_OFF
    elif signs:
        verdict, ahead = PairVerdict.AHEAD, a if signs == {1} else b
    else:
        verdict = PairVerdict.TOO_CLOSE
        more_prs = min((_more_prs(prs, e) for e in estimates if e and e.value), default=None)
    fields = {"yield": by_yield, "rate": by_rate, "ahead": ahead, "more_prs": more_prs}
    return BotPair.model_validate({"a": a, "b": b, "prs": prs, "verdict": verdict, **fields})


def _difference(estimate: Estimate | None) -> PairDifference:
    if estimate is None:
        return PairDifference()
    return PairDifference(difference=estimate.value, lower=estimate.lower, upper=estimate.upper)


def _more_prs(prs: int, estimate: Estimate) -> int:
    """How many more pull requests would move the interval off zero. Its width goes as 1/√n."""
    reach = estimate.value - (estimate.lower if estimate.value > 0 else estimate.upper)
    return max(1, ceil(prs * (reach / estimate.value) ** 2) - prs)
