"""Forecast when a verdict will come, by running the rule on totals projected forward."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Literal

from gate import confidence, rule, thresholds
from gate.forecast_chances import Chances, chances
from gate.rule import Coverage, Decision, Score, Totals, Verdict
from gate.saved.wording import Explained
from pilots.lib.stats import MIN_CELL
from pilots.lib.validation import Document

RECENT_DAYS = 14
HORIZON_DAYS = 730
MOST_VOTES = 100_000
LIKELY = 2 / 3
"""The least chance at which a verdict is called likely."""
_COVERED = Coverage(1, 1, 1)

ObstacleCode = Literal[
    "one_organisation",
    "one_team",
    "no_recent_votes",
    "silent_team",
    "few_voters",
    "dominant_voter",
    "rests_on_reported_votes",
    "no_prs_opened",
    "collection_incomplete",
    "too_slow",
]
_REMEDIES: dict[ObstacleCode, str] = {
    "one_organisation": (
        "Teams in one organisation are one installation, and the gate needs two. Count each "
        "repository as a team (`--team-by repository`, or the pilot's setting), or add a second "
        "installation."
    ),
    "one_team": "There is one team, and the gate needs two. Add a second team to the pilot.",
    "no_recent_votes": (
        f"No eligible vote came in the last {RECENT_DAYS} days. Ask reviewers to vote, and check "
        "the dropped votes and each team's health."
    ),
    "silent_team": (
        f"Two teams need {thresholds.MIN_TEAM_VOTES} votes each, and only one has them or is still "
        "voting. Ask another team's reviewers to vote."
    ),
    "few_voters": (
        f"The gate needs {thresholds.MIN_VOTERS} different voters, however many votes they cast. "
        "Ask more reviewers to vote, or put people on an allow-list."
    ),
    "dominant_voter": (
        "The most active voter is kinder than the others, beyond chance, and without them accuracy "
        f"is under {thresholds.TARGET_PERCENT}%. It would take better cards, or votes from "
        "reviewers who find them accurate."
    ),
    "rests_on_reported_votes": (
        "The votes that the bot reports are kinder than the rest, and more of them will not help. "
        "Ask reviewers to vote with reactions, which are read from GitHub."
    ),
    "no_prs_opened": "No pull request opened in the window is known. Sync, or widen the window.",
    "collection_incomplete": (
        "Some pull requests are not read yet. Run `graft pilot sync`. "
        "If their repository has left the App, give it back or leave it out of the bot."
    ),
    "too_slow": "At the recent pace a verdict is over two years away. Ask more reviewers to vote.",
}


class Obstacle(Explained):
    """A reason for no verdict that waiting will not remove."""

    code: ObstacleCode

    def explain(self) -> str:
        return _REMEDIES[self.code]


class Forecast(Document):
    binding: list[str]
    """The codes of the reasons that will be the last to clear."""
    votes_needed: int | None
    """The fewest more votes for a verdict at today's accuracy, if the other minimums are met."""
    chances: Chances | None
    likely_verdict: Verdict | None
    """Null unless PASS or FAIL has a chance of two in three."""
    votes_per_day: float
    likely_date: date | None
    """The first `until` that gives a verdict, if each team keeps its recent pace. Never past."""
    obstacles: list[Obstacle]


@dataclass(frozen=True)
class Pace:
    """The votes and pull requests of the `days` before `as_of`. Teams are in `Totals`' order."""

    today: date
    as_of: date
    days: int
    team_votes: Sequence[int]
    prs: int
    days_since_first_vote: int


def forecast(
    totals: Totals, pace: Pace, *, effective_n: float | None, could_split: bool
) -> Forecast:
    """Build the forecast. `could_split` is whether counting by repository would add teams."""
    if rule.coverage_fails(totals.coverage):
        # Future coverage cannot be predicted, so it is left to the `low_coverage` warning.
        totals = replace(totals, coverage=_COVERED)
    votes, odds = _votes_needed(totals), None
    if votes and effective_n and totals.score.n >= MIN_CELL:
        odds = chances(totals.score, effective_n, votes, partial(_verdict_after, totals))
    codes = list(_obstacles(totals, pace, could_split))
    reasons, likely_date = rule.decide(totals).reasons, None
    if any(pace.team_votes) and not _is_blocked(totals):
        for days in range(1, HORIZON_DAYS + 1):
            decision = _settled(_after(totals, pace, days))
            if decision.verdict != Verdict.INSUFFICIENT_DATA:
                # An early FAIL gets past obstacles that a PASS would not.
                likely_date, codes = pace.as_of + timedelta(days), []
                break
            reasons = decision.reasons
        else:
            codes = codes or ["too_slow"]
    return Forecast(
        binding=[reason.code for reason in reasons],
        votes_needed=votes,
        chances=odds,
        likely_verdict=_likely_verdict(odds),
        votes_per_day=sum(pace.team_votes) / pace.days,
        likely_date=likely_date if likely_date and likely_date >= pace.today else None,
        obstacles=[Obstacle(code=code) for code in codes],
    )


def _likely_verdict(odds: Chances | None) -> Verdict | None:
    if odds is None or max(odds.passes, odds.fails) < LIKELY:
        return None
    return Verdict.PASS if odds.passes > odds.fails else Verdict.FAIL


def _obstacles(totals: Totals, pace: Pace, could_split: bool) -> Iterator[ObstacleCode]:
    hopeful_teams = sum(
        votes >= thresholds.MIN_TEAM_VOTES or recent > 0
        for votes, recent in zip(totals.team_votes, pace.team_votes, strict=True)
    )
    if len(totals.team_votes) < thresholds.MIN_TEAMS:
        yield "one_organisation" if could_split else "one_team"
    elif hopeful_teams < thresholds.MIN_TEAMS and any(pace.team_votes):
        yield "silent_team"
    if not any(pace.team_votes):
        yield "no_recent_votes"
    if len(totals.voters) < thresholds.MIN_VOTERS:
        yield "few_voters"
    elif _rests_on_one_voter(totals):
        yield "dominant_voter"
    if rule.rests_on_reported(totals):
        yield "rests_on_reported_votes"
    if _coverage_is_unknown(totals.coverage):
        yield "collection_incomplete" if totals.coverage.prs else "no_prs_opened"


def _is_blocked(totals: Totals) -> bool:
    """Whether more votes of the same kind would never bring a verdict."""
    return _rests_on_one_voter(totals) or rule.rests_on_reported(totals) is not None


def _rests_on_one_voter(totals: Totals) -> bool:
    leader = rule.leading_voter(totals.voters)
    rest = totals.score.without(leader)
    return (
        totals.score.on_target
        and not rest.on_target
        and confidence.differ_beyond_chance(leader, rest)
    )


def _coverage_is_unknown(coverage: Coverage) -> bool:
    decision = rule.coverage_decision(coverage)
    return decision is not None and decision.verdict == Verdict.INSUFFICIENT_DATA


def _votes_needed(totals: Totals) -> int | None:
    if not totals.voters:
        return thresholds.MIN_VOTES
    if _is_blocked(totals):
        return None
    more = max(0, thresholds.MIN_VOTERS - len(totals.voters))
    while more <= MOST_VOTES:
        if _settled(_making_room(totals, more)).verdict != Verdict.INSUFFICIENT_DATA:
            return more
        more += 1 + more // 500
    return None


def _making_room(totals: Totals, more: int) -> Totals:
    """The totals with `more` votes added where the minimums need them. `voters` is unchanged."""
    *others, second, first = sorted([0, *totals.team_votes])
    for_second = min(more, max(0, thresholds.MIN_TEAM_VOTES - second))
    return Totals(
        voters=[*totals.voters, *[Score()] * (thresholds.MIN_VOTERS - len(totals.voters))],
        team_votes=[first + more - for_second, second + for_second, *others],
        prs=totals.prs + more,
        days=thresholds.MIN_DAYS if more else totals.days,
        coverage=_COVERED,
    )


def _verdict_after(totals: Totals, more: Score) -> Verdict:
    return _decide_with(_making_room(totals, more.n), more).verdict


def _after(totals: Totals, pace: Pace, days: int) -> Totals:
    team_votes = [
        votes + recent * days // pace.days
        for votes, recent in zip(totals.team_votes, pace.team_votes, strict=True)
    ]
    voted_again = sum(team_votes) > totals.score.n
    return replace(
        totals,
        unreported=None,
        team_votes=team_votes,
        prs=totals.prs + pace.prs * days // pace.days,
        days=pace.days_since_first_vote + days if voted_again else totals.days,
    )


def _settled(later: Totals) -> Decision:
    """The projected decision, once the votes that `later`'s teams gained are shared among voters.

    The number of up votes is rounded both down and up, and a verdict must hold in both cases.
    """
    now = later.score
    more = sum(later.team_votes) - now.n
    up, remainder = divmod(more * now.up, now.n)
    low = _decide_with(later, Score(up, more - up))
    if low.verdict == Verdict.INSUFFICIENT_DATA or not remainder:
        return low
    high = _decide_with(later, Score(up + 1, more - up - 1))
    return low if high.verdict == low.verdict else high._replace(verdict=Verdict.INSUFFICIENT_DATA)


def _decide_with(later: Totals, more: Score) -> Decision:
    return rule.decide(replace(later, voters=with_more_votes(later.voters, more)))


def with_more_votes(voters: Sequence[Score], more: Score) -> list[Score]:
    """Share new votes among the voters by how much each votes, all at the same accuracy."""
    newcomers_weight = min(voter.n for voter in voters if voter.n)
    weights = [voter.n or newcomers_weight for voter in voters]
    ups, downs = _shared(more.up, weights), _shared(more.down, weights)
    return [
        Score(voter.up + up, voter.down + down)
        for voter, up, down in zip(voters, ups, downs, strict=True)
    ]


def _shared(count: int, weights: Sequence[int]) -> list[int]:
    """Apportion `count` by weight, with Hamilton's method of largest remainders."""
    total = sum(weights)
    quotas = [divmod(weight * count, total) for weight in weights]
    shares = [whole for whole, _ in quotas]
    by_remainder = sorted(range(len(weights)), key=lambda index: -quotas[index][1])
    for index in by_remainder[: count - sum(shares)]:
        shares[index] += 1
    return shares
