"""Builds the gate report."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta

from django.db.models import Sum

from gate import confidence, rule
from gate.allow_lists import fingerprint
from gate.breakdowns import (
    RepositoriesById,
    breakdowns,
    by_day,
    overall_sample,
    repositories_of,
    repository_samples,
    team_samples,
)
from gate.document import (
    AllowListUsed,
    CardAccuracy,
    Confidence,
    CoverageCounts,
    DroppedVotes,
    Gate,
    NamedRepository,
    Participation,
    Report,
    TeamFingerprint,
    Thumbs,
    VotesBySource,
)
from gate.eligibility import Eligibility, displayed_cards, effective_votes, other_thumbs
from gate.forecast import RECENT_DAYS, Pace, forecast
from gate.missing_data import collect, completeness_of, missing_data
from gate.models import TeamBy
from gate.rule import Score, Totals, Unreported, Verdict
from gate.scope import Scope
from gate.tally import Tally, tally_coverage, tally_votes
from gate.thresholds import MIN_VOTERS, MIN_VOTES
from gate.warnings import about_the_scope, about_the_votes
from metrics.review_time.comparison import compare_review_time
from metrics.side_metrics import side_metrics
from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.lib.stats import share
from pilots.lib.window import Window, today
from pilots.models import Repository
from pilots.models.cards import VoteSource


def build_report(scope: Scope) -> Report:
    """The verdict with every side metric, all from one state of the database.

    If data is missing, the jobs that fetch it are queued.
    """
    trial = scope.trial
    with snapshot():
        repositories = list(trial.repositories().values_list("pk", flat=True))
        report = Report(
            **dict(judge(scope)),
            **dict(side_metrics(repositories, scope.window, trial.bots)),
            shared_repositories=_named(trial.shared_repositories(scope.window)),
            review_time=compare_review_time(repositories, scope.window),
        )
    collect(report.missing)
    return report


def judge_complete_days(scope: Scope) -> Gate:
    """Judge the scope up to its last complete day, and queue the jobs that fetch the rest.

    If no day is complete, return the provisional result for the whole window.
    """
    with snapshot():
        gaps, until = completeness_of(scope, repositories_of(scope).values())
        gate = judge(replace(scope, window=Window(scope.window.since, until)) if until else scope)
    collect(missing_data(gaps))
    return gate


def judge(scope: Scope) -> Gate:
    """The verdict and the votes behind it, without the side metrics."""
    with snapshot():
        plan_for_full_scans()
        repositories = repositories_of(scope)
        gaps, complete_until = completeness_of(scope, repositories.values())
        tally = tally_votes(scope)
        unreported = _unreported(tally, scope, repositories)
        coverage = tally_coverage(scope)
        displayed = displayed_cards(scope).count()
        allow_list = allow_list_used(scope)
        thumbs = other_thumbs(scope).aggregate(up=Sum("up", default=0), down=Sum("down", default=0))
        everywhere = Repository.objects.active().filter(installation__in=scope.teams)
        left_out = _named(each for each in everywhere if each.pk not in repositories)

    voters = tally.voters
    score = Score.total(voters)
    overall = overall_sample(tally)
    votes_in = {pk: each.score.n for pk, each in tally.repositories.items()}
    team_votes = _team_votes(votes_in, scope, repositories)
    reported = tally.scores("reported").get(True, Score())
    totals = Totals(voters, team_votes, overall.prs, overall.days, coverage, unreported)
    decision = rule.INCOMPLETE if gaps else rule.decide(totals)
    effective_n = confidence.effective_sample_size(tally.pull_requests) if score.n else None
    lower, upper = confidence.clustered_interval(score, effective_n) if effective_n else [None] * 2
    sources = tally.scores("source")

    return Gate(
        since=scope.window.since,
        until=scope.window.until,
        requested_until=scope.requested_until,
        pilot=scope.pilot,
        bot=scope.trial.name,
        repositories_left_out=left_out,
        made_up=any(team.made_up for team in scope.teams),
        team_by=scope.team_by,
        verdict=decision.verdict,
        decided_by=decision.step,
        reasons=list(decision.reasons),
        lacks_votes=decision.verdict == Verdict.INSUFFICIENT_DATA and score.n < MIN_VOTES,
        provisional=bool(gaps),
        missing=missing_data(gaps),
        complete_until=complete_until,
        warnings=[
            *about_the_votes(tally, totals, decision, effective_n),
            *about_the_scope(scope, allow_list),
        ],
        forecast=(
            forecast(
                totals,
                _pace(tally, scope, repositories),
                effective_n=effective_n,
                could_split=len(repositories) > 1,
            )
            if decision.verdict == Verdict.INSUFFICIENT_DATA and not gaps
            else None
        ),
        minimums=rule.minimums(totals),
        accuracy=overall,
        confidence=Confidence(lower=lower, upper=upper, effective_n=effective_n),
        installations=team_samples(tally, scope, repositories),
        repositories=repository_samples(tally, scope, repositories),
        votes_by_source=VotesBySource(
            **{source.value: sources.get(source, Score()).n for source in VoteSource}
        ),
        votes_reported=Thumbs(up=reported.up, down=reported.down),
        dropped_votes=DroppedVotes(
            **{
                cause: tally.dropped[Eligibility[cause.upper()]]
                for cause in DroppedVotes.model_fields
            }
        ),
        votes_awaiting_sync=tally.dropped[Eligibility.AWAITING_SYNC],
        thumbs_not_on_a_card=Thumbs(**thumbs),
        top_voter_share=share(rule.leading_voter(voters).n, score.n),
        card_accuracy=_card_accuracy(tally.cards),
        participation=Participation(
            displayed=displayed,
            voted_on=tally.new_cards_with_votes,
            share=share(tally.new_cards_with_votes, displayed),
        ),
        coverage=CoverageCounts(
            prs=coverage.prs, cards=coverage.cards, provenance=coverage.provenance
        ),
        allow_list=allow_list,
        breakdowns=breakdowns(tally, repositories),
        by_day=by_day(tally),
    )


def _named(repositories: Iterable[Repository]) -> list[NamedRepository]:
    return [
        NamedRepository(id=each.pk, installation=each.installation_id, full_name=each.full_name)
        for each in repositories
    ]


def allow_list_used(scope: Scope) -> AllowListUsed | None:
    if scope.allowed is not None:
        return AllowListUsed(
            count=len(scope.allowed), sha256=fingerprint(scope.allowed), parts=None
        )
    if (by_team := scope.allowed_by_team()) is None:
        return None
    everyone = set[int]().union(*by_team.values())
    parts = [
        TeamFingerprint(installation=team, count=len(ids), sha256=fingerprint(ids))
        for team, ids in by_team.items()
    ]
    differ = any(part.count != len(everyone) for part in parts)
    return AllowListUsed(
        count=len(everyone), sha256=fingerprint(everyone), parts=parts if differ else None
    )


def _team_votes(
    votes_in: Mapping[int, int], scope: Scope, repositories: RepositoriesById
) -> list[int]:
    """Total each repository's votes by team, in a stable order. A team may be a repository."""
    if scope.team_by == TeamBy.REPOSITORY:
        return [votes_in.get(pk, 0) for pk in repositories]
    teams = Counter[int]()
    for pk, votes in votes_in.items():
        teams[repositories[pk].installation_id] += votes
    return [teams[team.pk] for team in scope.trial.teams]


def _unreported(tally: Tally, scope: Scope, repositories: RepositoriesById) -> Unreported | None:
    scores = tally.scores("reported")
    if True not in scores:
        return None
    score = scores.get(False, Score())
    votes_in = {
        pk: sum(each.by["reported"].get(False, ())) for pk, each in tally.repositories.items()
    }
    teams = sum(votes > 0 for votes in _team_votes(votes_in, scope, repositories))
    # Count the voters only if these votes are under the target, which saves a query.
    votes = effective_votes(scope).filter(eligibility=Eligibility.COUNTED, reported=False)
    voters = votes.values("user_id").distinct()[:MIN_VOTERS]
    return Unreported(score, voters.count() if score.n and not score.on_target else 0, teams)


def _pace(tally: Tally, scope: Scope, repositories: RepositoriesById) -> Pace:
    dates = [date.fromordinal(day) for day in tally.scores("day")]
    # Today counts only once it has a vote: it is too soon to call it a quiet day.
    as_of = min(scope.window.until, max([today(), *(day + timedelta(1) for day in dates)]))
    first = min(dates, default=scope.window.since)
    start = max(first, as_of - timedelta(RECENT_DAYS))
    votes_in, prs = Counter[int](), 0
    for pk, each in tally.repositories.items():
        for day, counts in each.by["day"].items():
            if day >= start.toordinal():
                votes_in[pk] += sum(counts)
                prs += each.first_votes[day]
    return Pace(
        today=today(),
        as_of=as_of,
        days=max(1, (as_of - start).days),
        team_votes=_team_votes(votes_in, scope, repositories),
        prs=prs,
        days_since_first_vote=(as_of - first).days,
    )


def _card_accuracy(cards: Mapping[Score, int]) -> CardAccuracy:
    total = sum(cards.values())
    accurate = sum(count for score, count in cards.items() if score.up > score.down)
    tied = sum(count for score, count in cards.items() if score.up == score.down)
    return CardAccuracy(
        cards=total,
        accurate=accurate,
        inaccurate=total - accurate - tied,
        tied=tied,
        accuracy=share(accurate, total),
    )
