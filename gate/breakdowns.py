"""Turn a tally into accuracy overall, by team and by dimension. Only `repositories_of` queries."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from datetime import date, timedelta
from functools import lru_cache

from gate.document import (
    DIMENSIONS,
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
from gate.tally import Cell, Tally, regroup
from pilots.models import Repository

Repositories = Mapping[int, Repository]


def repositories_of(scope: Scope) -> Repositories:
    return scope.trial.repositories().in_bulk()


def overall_sample(tally: Tally) -> Sample:
    return _samples(tally, lambda repository: 0)[0]


def team_samples(tally: Tally, scope: Scope, repositories: Repositories) -> list[TeamSample]:
    samples = _samples(tally, lambda repository: repositories[repository].installation_id)
    return [
        TeamSample(**dict(samples[team.pk]), id=team.pk, installation=team.pk, account=team.account)
        for team in scope.trial.teams
    ]


def repository_samples(
    tally: Tally, scope: Scope, repositories: Repositories
) -> list[RepositorySample]:
    if scope.team_by != TeamBy.REPOSITORY:
        return []
    samples = _samples(tally, lambda repository: repository)
    return [
        RepositorySample(
            **dict(samples[pk]), id=pk, installation=each.installation_id, full_name=each.full_name
        )
        for pk, each in repositories.items()
    ]


def _samples(tally: Tally, group_of: Callable[[int], int]) -> dict[int, Sample]:
    """The sample of each group of repositories. A group with no votes has an empty one."""
    voters = defaultdict[int, set[int]](set)
    for repository, users in tally.voters_in.items():
        voters[group_of(repository)] |= users
    days, prs = defaultdict(list), Counter[int]()
    for repository, day in tally.by["day"]:
        days[group_of(repository)].append(day)
        prs[group_of(repository)] += tally.first_votes[repository, day]
    samples = defaultdict[int, Sample](lambda: Sample.of(Score(), prs=0, voters=0, days=0))
    for group, score in regroup(tally.by["day"], lambda cell: group_of(cell.repository)).items():
        span = max(days[group]) - min(days[group]) + 1
        samples[group] = Sample.of(score, prs=prs[group], voters=len(voters[group]), days=span)
    return samples


def breakdowns(tally: Tally, repositories: Repositories) -> Breakdowns:
    def slices(column: str, label_of: Callable[[Cell], str]) -> list[Slice]:
        teams = defaultdict(set)
        for cell in tally.by[column]:
            teams[label_of(cell)].add(repositories[cell.repository].installation_id)
        return [
            Slice.of(
                score,
                label=label or UNKNOWN,
                installation=min(teams[label]) if len(teams[label]) == 1 else None,
            )
            for label, score in sorted(regroup(tally.by[column], label_of).items())
        ]

    columns = (name for name, dimension in DIMENSIONS.items() if dimension.column)
    return Breakdowns(
        **{name: slices(name, _column_label) for name in columns},
        repository=slices("day", lambda cell: repositories[cell.repository].full_name),
        week=slices("day", lambda cell: _monday(cell.value)),
    )


def _column_label(cell: Cell) -> str:
    """A slice's label. A literal "unknown" is merged with the blanks, which get that label."""
    return "" if cell.value == UNKNOWN else str(cell.value)


@lru_cache(maxsize=1024)  # each repository has the same days
def _monday(ordinal: int) -> str:
    day = date.fromordinal(ordinal)
    return str(day - timedelta(day.weekday()))


def by_day(tally: Tally) -> list[DayOfVotes]:
    days = sorted(tally.scores("day").items())
    return [DayOfVotes(day=date.fromordinal(day), up=up, down=down) for day, (up, down) in days]
