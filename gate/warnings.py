"""Choose a report's warnings. They never change the verdict."""

from collections.abc import Iterator
from datetime import datetime

from gate import confidence, rule
from gate.breakdowns import Repositories
from gate.document import WarningCode
from gate.eligibility import Eligibility
from gate.rule import Decision, Score, Step, Totals, Verdict
from gate.scope import Scope
from gate.tally import Tally
from pilots.lib.window import midnight, today
from pilots.models import Installation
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


def about_collection(
    scope: Scope, tally: Tally, repositories: Repositories
) -> Iterator[WarningCode]:
    if scope.allowed is not None and not scope.allowed:
        yield "empty_allow_list"
    if tally.eligibility[Eligibility.AWAITING_SYNC]:
        yield "votes_awaiting_sync"
    complete_by = min(scope.window.end, midnight(today()))
    if any(_is_behind(team, complete_by) for team in scope.teams):
        yield "sync_behind"
    reached = (each.synced_from for each in repositories.values() if not each.removed_at)
    if any(moment and moment > scope.window.start for moment in reached):
        yield "sync_too_recent"


def _is_behind(team: Installation, complete_by: datetime) -> bool:
    if team.synced_at:
        return team.synced_at < complete_by
    # A team that was only imported has no permissions from GitHub, and needs no sync.
    return team.permissions is not None
