"""The gate's rule. Thresholds are compared in integers, so that 360 of 400 is exactly 90%."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Literal, NamedTuple, Self

from gate import thresholds
from gate.reasons import (
    AccuracyCode,
    AccuracyReason,
    CoverageGap,
    DominantVoter,
    IncompleteData,
    Minimum,
    Reason,
    RestsOnReported,
)
from pilots.lib.stats import Interval, wilson


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    INSUFFICIENT_DATA = "INSUFFICIENT_DATA"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Step(StrEnum):
    """The rule's steps, in order. `COLLECTION` is checked by the caller, before `decide`."""

    COLLECTION = "collection"
    EARLY_FAIL = "early_fail"
    MINIMUMS = "minimums"
    COVERAGE = "coverage"
    ACCURACY = "accuracy"
    LEAVE_ONE_OUT = "leave_one_out"


class Score(NamedTuple):
    up: int = 0
    down: int = 0

    @classmethod
    def total(cls, scores: Iterable[Sequence[int]]) -> Self:
        """Add up scores, or plain pairs of up and down votes."""
        return cls(*map(sum, zip(*scores, strict=True)))

    @property
    def n(self) -> int:
        return self.up + self.down

    @property
    def accuracy(self) -> float:
        return self.up / self.n

    @property
    def interval(self) -> Interval:
        return wilson(self.up, self.n)

    @property
    def on_target(self) -> bool:
        return self.n > 0 and self.up * 100 >= self.n * thresholds.TARGET_PERCENT

    @property
    def clearly_under_target(self) -> bool:
        return self.interval.upper * 100 < thresholds.TARGET_PERCENT

    def without(self, part: "Score") -> "Score":
        return Score(self.up - part.up, self.down - part.down)


NO_VOTES = Score()


class Coverage(NamedTuple):
    """Of the `prs` opened, how many have a card and provenance. Unread ones may yet gain them."""

    prs: int
    cards: int
    provenance: int
    cards_unread: int = 0
    provenance_unread: int = 0


class Unreported(NamedTuple):
    """The votes that the bot did not report, and how many voters and teams cast them."""

    score: Score = NO_VOTES
    voters: int = 0
    teams: int = 0


@dataclass(frozen=True)
class Totals:
    """The rule's input. `prs` counts those with a vote, and `days` spans the first to last vote."""

    voters: Sequence[Score]
    team_votes: Sequence[int]
    prs: int
    days: int
    coverage: Coverage
    unreported: Unreported | None = None
    """None if the bot reported no vote."""

    @cached_property
    def score(self) -> Score:
        return Score.total(self.voters)


class Decision(NamedTuple):
    verdict: Verdict
    step: Step
    reasons: Sequence[Reason]


INCOMPLETE = Decision(Verdict.INSUFFICIENT_DATA, Step.COLLECTION, [IncompleteData()])
"""The decision while data is missing, which could overturn a FAIL as well as a PASS."""


def decide(totals: Totals) -> Decision:
    score = totals.score
    if _clearly_bad(totals):
        return Decision(Verdict.FAIL, Step.EARLY_FAIL, [_reason("upper_below_target", score)])
    if missing := [minimum for minimum in minimums(totals) if not minimum.met]:
        return Decision(Verdict.INSUFFICIENT_DATA, Step.MINIMUMS, missing)
    if uncovered := coverage_decision(totals.coverage):
        return uncovered

    settled = score.n >= thresholds.POINT_ESTIMATE_VOTES
    if not accurate_enough(score):
        verdict = Verdict.FAIL if settled else Verdict.INSUFFICIENT_DATA
        reason = _reason("point_estimate_decides" if settled else "inconclusive", score)
        return Decision(verdict, Step.ACCURACY, [reason])
    if doubt := _dominant_voter(totals) or rests_on_reported(totals):
        return Decision(Verdict.INSUFFICIENT_DATA, Step.LEAVE_ONE_OUT, [doubt])
    reason = _reason("point_estimate_decides" if settled else "pass", score)
    return Decision(Verdict.PASS, Step.LEAVE_ONE_OUT, [reason])


def minimums(totals: Totals) -> list[Minimum]:
    teams = sum(votes >= thresholds.MIN_TEAM_VOTES for votes in totals.team_votes)
    return [
        Minimum(code="below_min_votes", have=totals.score.n, need=thresholds.MIN_VOTES),
        Minimum(code="below_min_prs", have=totals.prs, need=thresholds.MIN_PRS),
        Minimum(code="below_min_voters", have=len(totals.voters), need=thresholds.MIN_VOTERS),
        Minimum(code="below_min_installations", have=teams, need=thresholds.MIN_TEAMS),
        Minimum(code="window_too_short", have=totals.days, need=thresholds.MIN_DAYS),
    ]


def accurate_enough(score: Score, sample_size: float | None = None) -> bool:
    """Whether the score passes the accuracy test. `sample_size` replaces its number of votes."""
    n = sample_size or score.n
    return score.on_target and (
        n >= thresholds.POINT_ESTIMATE_VOTES
        or wilson(score.accuracy * n, n).lower >= thresholds.LOWER_BOUND_PERCENT / 100
    )


def coverage_decision(coverage: Coverage) -> Decision | None:
    """The decision at the coverage step, or None if that step is passed."""
    prs, cards, provenance, cards_unread, provenance_unread = coverage
    need = -(-prs * thresholds.COVERAGE_PERCENT // 100)
    gaps = []
    if cards + cards_unread < need:
        gaps.append(CoverageGap(code="coverage_cards", prs=prs, have=cards, need=need))
    if provenance + provenance_unread < need:
        gaps.append(CoverageGap(code="coverage_provenance", prs=prs, have=provenance, need=need))
    if gaps:
        return Decision(Verdict.FAIL, Step.COVERAGE, gaps)
    have = min(cards, provenance)
    if prs and have >= need:
        return None
    code: Literal["collection_incomplete", "no_prs_opened"] = (
        "collection_incomplete" if prs else "no_prs_opened"
    )
    gap = CoverageGap(code=code, prs=prs, have=have, need=need)
    return Decision(Verdict.INSUFFICIENT_DATA, Step.COVERAGE, [gap])


def coverage_fails(coverage: Coverage) -> bool:
    decision = coverage_decision(coverage)
    return decision is not None and decision.verdict == Verdict.FAIL


def leading_voter(voters: Sequence[Score]) -> Score:
    """The voter with most votes. A tie goes to the most up votes: the hardest one to leave out."""
    return max(voters, key=lambda voter: (voter.n, voter.up), default=Score())


def early_fail_lacks(votes: int, voters: int, teams_with_a_vote: int) -> str | None:
    """What the early FAIL test lacks: "votes", "voters" or "teams". None if it applies."""
    if votes < thresholds.EARLY_FAIL_VOTES:
        return "votes"
    if voters < thresholds.MIN_VOTERS:
        return "voters"
    return "teams" if teams_with_a_vote < thresholds.MIN_TEAMS else None


def _clearly_bad(totals: Totals) -> bool:
    score, teams = totals.score, sum(votes > 0 for votes in totals.team_votes)
    applies = not early_fail_lacks(score.n, len(totals.voters), teams)
    return applies and score.clearly_under_target


def rests_on_reported(totals: Totals) -> RestsOnReported | None:
    """A reason to withhold a PASS, if the votes that the bot did not report fail on their own.

    Those votes must meet the early FAIL test's minimums, or one voter or team could block a PASS.
    """
    if totals.unreported is None or not totals.score.on_target:
        return None
    rest, voters, teams = totals.unreported
    if rest.on_target or early_fail_lacks(rest.n, voters, teams):
        return None
    if rest.n < thresholds.POINT_ESTIMATE_VOTES and not rest.clearly_under_target:
        return None
    return RestsOnReported(votes=totals.score.n - rest.n, accuracy_without=rest.accuracy)


def _dominant_voter(totals: Totals) -> DominantVoter | None:
    score, leader = totals.score, leading_voter(totals.voters)
    rest = score.without(leader)
    if accurate_enough(rest):
        return None
    return DominantVoter(
        votes=leader.n,
        accuracy=score.accuracy,
        lower=score.interval.lower,
        accuracy_without=rest.accuracy,
        lower_without=rest.interval.lower,
    )


def _reason(code: AccuracyCode, score: Score) -> AccuracyReason:
    lower, upper = score.interval
    return AccuracyReason(code=code, n=score.n, accuracy=score.accuracy, lower=lower, upper=upper)
