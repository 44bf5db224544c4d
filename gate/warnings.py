"""Choose a report's warnings. They never change the verdict."""

from collections.abc import Iterator

from gate import confidence, rule
from gate.document import AllowListUsed, WarningCode
from gate.rule import Decision, Score, Step, Totals, Verdict
from gate.scope import Scope
from gate.tally import Tally
from pilots.models.cards import VoteSource

DOMINANT_PERCENT = 40


def about_the_votes(
    tally: Tally, totals: Totals, decision: Decision, effective_n: float | None
) -> Iterator[WarningCode]:
    if decision.step == Step.MINIMUMS and rule.coverage_fails(totals.coverage):
        yield "low_coverage"
    if rule.leading_voter(totals.voters).n * 100 > totals.score.n * DOMINANT_PERCENT:
        yield "dominant_voter"
    if decision.verdict == Verdict.PASS and not rule.accurate_enough(totals.score, effective_n):
        yield "fragile_pass"
    sources = tally.scores("source")
    if confidence.differ_beyond_chance(*(sources.get(source, Score()) for source in VoteSource)):
        yield "sources_disagree"
    if True in tally.scores("watched"):
        yield "watched_votes"


def about_the_scope(scope: Scope, allow_list: AllowListUsed | None) -> Iterator[WarningCode]:
    if allow_list and not allow_list.count:
        yield "empty_allow_list"
    if any(bot.name != scope.trial.name for bot in scope.trial.bots):
        yield "unnamed_bot"
