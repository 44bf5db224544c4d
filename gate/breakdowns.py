"""Turn a tally into accuracy overall, by team and by dimension. Only `repositories_of` queries."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date, timedelta
from typing import Any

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
from gate.tally import RepositoryTally, Tally, scores_by
from pilots.models import Repository

RepositoriesById = Mapping[int, Repository]


def repositories_of(scope: Scope) -> RepositoriesById:
    return scope.trial.repositories().in_bulk()


def overall_sample(tally: Tally) -> Sample:
    return _sample(tally.repositories.values())


def team_samples(tally: Tally, scope: Scope, repositories: RepositoriesById) -> list[TeamSample]:
    teams = _by_team(tally, repositories)
    return [
        TeamSample(
            **dict(_sample(teams[team.pk])), id=team.pk, installation=team.pk, account=team.account
        )
        for team in scope.trial.teams
    ]


def repository_samples(
    tally: Tally, scope: Scope, repositories: RepositoriesById
) -> list[RepositorySample]:
    if scope.team_by != TeamBy.REPOSITORY:
        return []
    return [
        RepositorySample(
            **dict(_sample([tally.repositories[pk]] if pk in tally.repositories else [])),
            id=pk,
            installation=each.installation_id,
            full_name=each.full_name,
        )
        for pk, each in repositories.items()
    ]


def _sample(repositories: Collection[RepositoryTally]) -> Sample:
    days = set[int]().union(*(each.by["day"] for each in repositories))
    return Sample.of(
        Score.total(each.score for each in repositories),
        prs=sum(each.first_votes.total() for each in repositories),
        voters=len(set[int]().union(*(each.voters for each in repositories))),
        days=max(days) - min(days) + 1 if days else 0,
    )


def _by_team(tally: Tally, repositories: RepositoriesById) -> dict[int, list[RepositoryTally]]:
    """Group the repositories by their team's id. A team with no votes has an empty list."""
    teams = defaultdict(list)
    for pk, each in tally.repositories.items():
        teams[repositories[pk].installation_id].append(each)
    return teams


def breakdowns(tally: Tally, repositories: RepositoriesById) -> Breakdowns:
    teams = _by_team(tally, repositories)

    def by_column(name: str, label_of: Callable[[Any], str]) -> list[Slice]:
        return _slices(
            (label_of(value), team, score)
            for team, its_repositories in teams.items()
            for value, score in scores_by(name, its_repositories).items()
        )

    columns = (name for name, dimension in DIMENSIONS.items() if dimension.column)
    return Breakdowns(
        **{name: by_column(name, _label) for name in columns},
        repository=_slices(
            (repositories[pk].full_name, repositories[pk].installation_id, each.score)
            for pk, each in tally.repositories.items()
        ),
        week=by_column("day", _monday),
    )


def _slices(parts: Iterable[tuple[str, int, Score]]) -> list[Slice]:
    """Add up (label, team, score) by label. A slice names its team if it has only one."""
    scores, teams = defaultdict(list), defaultdict(set)
    for label, team, score in parts:
        scores[label].append(score)
        teams[label].add(team)
    return [
        Slice.of(
            Score.total(scores[label]),
            label=label or UNKNOWN,
            installation=min(teams[label]) if len(teams[label]) == 1 else None,
        )
        for label in sorted(scores)
    ]


def _label(value: object) -> str:
    """A slice's label. A literal "unknown" is merged with the blanks, which get that label."""
    return "" if value == UNKNOWN else str(value)


def _monday(ordinal: int) -> str:
    day = date.fromordinal(ordinal)
    return str(day - timedelta(day.weekday()))


def by_day(tally: Tally) -> list[DayOfVotes]:
    days = sorted(tally.scores("day").items())
    return [DayOfVotes(day=date.fromordinal(day), up=up, down=down) for day, (up, down) in days]
