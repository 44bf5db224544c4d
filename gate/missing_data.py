"""Whether a report's data is complete, and what the report says when it is not."""

from collections.abc import Iterable

from gate.document import MissingData
from gate.scope import Scope
from pilots.completeness.catch_up import catch_up
from pilots.completeness.check import check_completeness
from pilots.completeness.gaps import Completeness, Gap
from pilots.models import Repository


def completeness_of(scope: Scope, repositories: Iterable[Repository]) -> Completeness:
    allowed = scope.allowed_by_team()
    return check_completeness(
        scope.trial.teams, scope.window, repositories=repositories, allowed=allowed
    )


def missing_data(gaps: Iterable[Gap]) -> list[MissingData]:
    return [
        MissingData(
            code=gap.code,
            installation=gap.team.pk,
            account=gap.team.account,
            message=gap.fact,
            remedy=gap.remedy_text,
            job=gap.job,
            job_since=gap.since,
        )
        for gap in gaps
    ]


def collect(missing: Iterable[MissingData]) -> None:
    """Queue the jobs that fetch what a report lacks. Call it outside the report's snapshot."""
    catch_up((each.installation, each.job, each.job_since) for each in missing)
