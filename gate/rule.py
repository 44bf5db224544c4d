"""The gate's rule. Thresholds are compared in integers, so that 360 of 400 is exactly 90%."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from gate.reasons import AccuracyFinding, CoverageGap, DominantVoter, Minimum, Reason
from pilots.lib.stats import Interval, wilson

TARGET_PERCENT = 90
LOWER_BOUND_FLOOR = 0.85
COVERAGE_PERCENT = 98
EARLY_FAIL_VOTES = 50
POINT_ESTIMATE_VOTES = 400
MIN_VOTES = 150
MIN_PRS = 50
MIN_VOTERS = 6
MIN_TEAMS = 2
MIN_TEAM_VOTES = 40
MIN_DAYS = 14


class Verdict(StrEnum):
    PASS = "PASS"
    FAIL = "FAIL"
    INSUFFICIENT_DATA = "INSUFFICIENT_DATA"

    @property
    def label(self) -> str:
        return self.replace("_", " ")


class Step(StrEnum):
    """The rule's steps, in order."""

    EARLY_FAIL = "early_fail"
    MINIMUMS = "minimums"
    COVERAGE = "coverage"
    ACCURACY = "accuracy"
    LEAVE_ONE_OUT = "leave_one_out"


class Score(NamedTuple):
    up: int = 0
    down: int = 0

    @classmethod
    def total(cls, scores: Iterable[Self]) -> Self:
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
        return self.n > 0 and self.up * 100 >= self.n * TARGET_PERCENT

    def without(self, part: "Score") -> "Score":
        return Score(self.up - part.up, self.down - part.down)


class Coverage(NamedTuple):
    """Of the `prs` opened, how many have each, and how many lack it only until they are read."""

    prs: int
    cards: int
    provenance: int
    cards_unread: int = 0
    provenance_unread: int = 0


@dataclass(frozen=True)
class Totals:
    voters: Sequence[Score]
    team_votes: Sequence[int]
    prs: int
    days: int
    coverage: Coverage

    @property
    def score(self) -> Score:
        return Score.total(self.voters)


class Decision(NamedTuple):
    verdict: Verdict
    step: Step
    reasons: Sequence[Reason]


def decide(evidence: Totals) -> Decision:
    score = evidence.score
    if _clearly_bad(evidence):
        return Decision(Verdict.FAIL, Step.EARLY_FAIL, [_finding("upper_below_target", score)])
    if missing := [minimum for minimum in minimums(evidence) if not minimum.met]:
        return Decision(Verdict.INSUFFICIENT_DATA, Step.MINIMUMS, missing)
    if uncovered := coverage_decision(evidence.coverage):
        return uncovered

    settled = score.n >= POINT_ESTIMATE_VOTES
    if not accurate_enough(score):
        verdict = Verdict.FAIL if settled else Verdict.INSUFFICIENT_DATA
        finding = _finding("point_estimate_decides" if settled else "inconclusive", score)
        return Decision(verdict, Step.ACCURACY, [finding])
    if dominant := _dominant_voter(evidence):
        return Decision(Verdict.INSUFFICIENT_DATA, Step.LEAVE_ONE_OUT, [dominant])
    finding = _finding("point_estimate_decides" if settled else "pass", score)
    return Decision(Verdict.PASS, Step.LEAVE_ONE_OUT, [finding])


def minimums(evidence: Totals) -> list[Minimum]:
    teams = sum(votes >= MIN_TEAM_VOTES for votes in evidence.team_votes)
    return [
        Minimum(code="below_min_votes", have=evidence.score.n, need=MIN_VOTES),
        Minimum(code="below_min_prs", have=evidence.prs, need=MIN_PRS),
        Minimum(code="below_min_voters", have=len(evidence.voters), need=MIN_VOTERS),
        Minimum(code="below_min_installations", have=teams, need=MIN_TEAMS),
        Minimum(code="window_too_short", have=evidence.days, need=MIN_DAYS),
    ]


def accurate_enough(score: Score, sample_size: float | None = None) -> bool:
    """The accuracy test, optionally as if the score had come from fewer votes."""
    n = sample_size or score.n
    return score.on_target and (
        n >= POINT_ESTIMATE_VOTES or wilson(score.accuracy * n, n).lower >= LOWER_BOUND_FLOOR
    )


def coverage_decision(coverage: Coverage) -> Decision | None:
    """None if coverage is good enough to go on."""
    prs, cards, provenance, cards_unread, provenance_unread = coverage
    need = -(-prs * COVERAGE_PERCENT // 100)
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
    """The voter with most votes. Of several, the kindest: what holds without them holds for all."""
    return max(voters, key=lambda voter: (voter.n, voter.up), default=Score())


def _clearly_bad(evidence: Totals) -> bool:
    score = evidence.score
    return (
        score.n >= EARLY_FAIL_VOTES
        and score.interval.upper * 100 < TARGET_PERCENT
        and len(evidence.voters) >= MIN_VOTERS
        and sum(votes > 0 for votes in evidence.team_votes) >= MIN_TEAMS
    )


def _dominant_voter(evidence: Totals) -> DominantVoter | None:
    score, leader = evidence.score, leading_voter(evidence.voters)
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


def _finding(
    code: Literal["upper_below_target", "point_estimate_decides", "inconclusive", "pass"],
    score: Score,
) -> AccuracyFinding:
    lower, upper = score.interval
    return AccuracyFinding(code=code, n=score.n, accuracy=score.accuracy, lower=lower, upper=upper)
