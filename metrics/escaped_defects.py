"""Escaped defects per 100 merged pull requests, during the pilot and before it."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Self

from django.db.models import Count, Exists, OuterRef, Q

from metrics import counts
from metrics.models import ReviewTimeRun
from metrics.poisson import garwood
from pilots.lib.validation import Document
from pilots.lib.window import Window, utc_day


class DefectRate(Document):
    """Incidents per 100 merged pull requests, with a 95% interval. Null if none was merged."""

    incidents: int
    merged: int
    per100: float | None = None
    lower: float | None = None
    upper: float | None = None

    @classmethod
    def of(cls, incidents: int, merged: int) -> Self:
        if not merged:
            return cls(incidents=incidents, merged=0)
        per100, lower, upper = (100 * count / merged for count in (incidents, *garwood(incidents)))
        return cls(incidents=incidents, merged=merged, per100=per100, lower=lower, upper=upper)


class BaselinePeriod(Document):
    installation: int
    repository: int
    since: date
    until: date


class EscapedDefects(Document):
    pilot: DefectRate
    unlinked: int
    """How many of the pilot's incidents have no culprit. They still count."""
    pilot_where_baselined: DefectRate | None
    """The pilot's rate in the repositories that have a baseline. Compare it with `baseline`."""
    baseline: DefectRate | None
    baseline_periods: list[BaselinePeriod]
    supplied_by: str | None
    baseline_supplied_by: str | None


def escaped_defects(
    repositories: Collection[int], window: Window, baselines: Sequence[ReviewTimeRun]
) -> EscapedDefects:
    baselined = Count("pk", filter=Q(repository__in=[run.repository_id for run in baselines]))
    merged = counts.merged().total(repositories, window, "prs_merged", baselined=baselined)
    found = counts.incidents().total(repositories, window, baselined=baselined)
    return EscapedDefects(
        pilot=DefectRate.of(found["incidents"], merged["prs_merged"]),
        unlinked=found["incidents_unlinked"],
        pilot_where_baselined=(
            DefectRate.of(found["baselined"], merged["baselined"]) if baselines else None
        ),
        baseline=_baseline_rate(baselines) if baselines else None,
        baseline_periods=[
            BaselinePeriod(
                installation=run.repository.installation_id,
                repository=run.repository_id,
                since=run.since,
                until=run.until,
            )
            for run in baselines
        ],
        supplied_by=None if merged["prs_merged"] else "graft pilot sync",
        baseline_supplied_by=(
            None if baselines else "graft baseline --repo OWNER/NAME --from DATE --to DATE"
        ),
    )


def _baseline_rate(baselines: Sequence[ReviewTimeRun]) -> DefectRate:
    """Pool each repository's baseline period. Incidents entered after the run count too."""
    covering = ReviewTimeRun.objects.filter(
        pk__in=[run.pk for run in baselines],
        repository=OuterRef("repository"),
        since__lte=OuterRef("day"),
        until__gt=OuterRef("day"),
    )
    incidents = counts.incidents().rows.annotate(day=utc_day("occurred_at"))
    return DefectRate.of(
        incidents.filter(Exists(covering)).count(), sum(run.merged for run in baselines)
    )
