"""A tally's accuracy, cut each way that the report shows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import TypeVar

from gate.document import (
    UNKNOWN,
    Breakdowns,
    DayOfVotes,
    RepositorySample,
    Sample,
    Slice,
    TeamSample,
)
from gate.models import TeamBy
from gate.rule import Score
from gate.scope import Scope
from gate.tally import Day, Kind, Tally, regroup
from pilots.models import Repository

Cell = TypeVar("Cell", Kind, Day)


Repositories = Mapping[int, Repository]


def repositories_of(scope: Scope) -> Repositories:
    return Repository.objects.filter(installation__in=scope.teams).in_bulk()


def overall_sample(tally: Tally) -> Sample:
    score, figures = _samples(tally, lambda repository: 0)(0)
    return Sample.of(score, **figures)


def team_samples(tally: Tally, scope: Scope, repositories: Repositories) -> list[TeamSample]:
    sample_of = _samples(tally, lambda repository: repositories[repository].installation_id)
    return [
        TeamSample.of(score, **figures, id=team.pk, installation=team.pk, account=team.account)
        for team in scope.teams
        for score, figures in [sample_of(team.pk)]
    ]


def repository_samples(
    tally: Tally, scope: Scope, repositories: Repositories
) -> list[RepositorySample]:
    if scope.team_by != TeamBy.REPOSITORY:
        return []
    sample_of = _samples(tally, lambda repository: repository)
    return [
        RepositorySample.of(
            score, **figures, id=pk, installation=each.installation_id, full_name=each.full_name
        )
        for pk, each in repositories.items()
        for score, figures in [sample_of(pk)]
    ]


def _samples(
    tally: Tally, group_of: Callable[[int], int]
) -> Callable[[int], tuple[Score, dict[str, int]]]:
    """Group the repositories, and return a look-up of each group's score and breadth."""
    scores = regroup(tally.days, lambda day: group_of(day.repository))
    people = {(group_of(voter.repository), voter.user_id) for voter in tally.voters}
    voters = Counter(group for group, _ in people)
    dates, prs = defaultdict(list), Counter[int]()
    for day in tally.days:
        dates[group_of(day.repository)].append(day.day)
        prs[group_of(day.repository)] += tally.first_votes.get(day, 0)

    def sample_of(group: int) -> tuple[Score, dict[str, int]]:
        days = (max(dates[group]) - min(dates[group])).days + 1 if dates[group] else 0
        figures = {"prs": prs[group], "voters": voters[group], "days": days}
        return scores.get(group, Score()), figures

    return sample_of


def breakdowns(tally: Tally, repositories: Repositories) -> Breakdowns:
    def slices(cells: Mapping[Cell, Score], label_of: Callable[[Cell], str]) -> list[Slice]:
        teams = defaultdict(set)
        for cell in cells:
            teams[label_of(cell)].add(repositories[cell.repository].installation_id)
        return [
            Slice.of(
                score,
                label=label or UNKNOWN,
                installation=min(teams[label]) if len(teams[label]) == 1 else None,
            )
            for label, score in sorted(regroup(cells, label_of).items())
        ]

    return Breakdowns(
        source=slices(tally.kinds, lambda kind: kind.source),
        repository=slices(tally.kinds, lambda kind: repositories[kind.repository].full_name),
        model=slices(tally.kinds, lambda kind: kind.model),
        risk=slices(tally.kinds, lambda kind: kind.risk),
        author_kind=slices(tally.kinds, lambda kind: kind.author_kind),
        week=slices(tally.days, lambda cell: str(cell.day - timedelta(cell.day.weekday()))),
    )


def by_day(tally: Tally) -> list[DayOfVotes]:
    days = regroup(tally.days, lambda cell: cell.day)
    return [DayOfVotes(day=day, up=up, down=down) for day, (up, down) in sorted(days.items())]
