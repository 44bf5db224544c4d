"""Which runs a report uses."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from metrics.models import ReviewTimeRun
from metrics.models.review_time import Period
from pilots.lib.window import Window
from pilots.models import Repository


class NotCompared(StrEnum):
    """Why a repository's review times are not compared."""

    NO_BASELINE = "no_baseline"
    NO_SHADOW = "no_shadow"
    DIFFERENT_SCHEDULES = "different_schedules"
    DIFFERENT_BASES = "different_bases"
    PERIODS_OVERLAP = "periods_overlap"


class Runs(NamedTuple):
    repository: Repository
    baseline: ReviewTimeRun | None
    shadow: ReviewTimeRun | None

    @property
    def not_compared(self) -> NotCompared | None:
        if not self.baseline:
            return NotCompared.NO_BASELINE
        if not self.shadow:
            return NotCompared.NO_SHADOW
        if self.baseline.schedule != self.shadow.schedule:
            return NotCompared.DIFFERENT_SCHEDULES
        if self.baseline.base != self.shadow.base:
            return NotCompared.DIFFERENT_BASES
        if self.baseline.until > self.shadow.since:
            return NotCompared.PERIODS_OVERLAP
        return None


def runs_for_report(repositories: Collection[int], window: Window) -> list[Runs]:
    """Choose each repository's baseline and shadow run, in one query. Sorted by repository name.

    The shadow run is the one that covers most of the window, and of those the latest. The
    baseline is the latest that can be compared with it, or else the latest. One that ends before
    the window is preferred: a later one may be the pilot itself, taken without `--period shadow`.
    """
    runs = (
        ReviewTimeRun.objects.usable()
        .filter(repository__in=repositories, since__lt=window.until)
        .select_related("repository")
        .defer("aggregates")
    )
    latest_first = defaultdict(list)
    for run in runs:
        latest_first[run.repository].append(run)
    chosen = (_choose(repository, own, window) for repository, own in latest_first.items())
    return sorted(chosen, key=lambda pair: (pair.repository.full_name, pair.repository.pk))


def _choose(repository: Repository, latest_first: Sequence[ReviewTimeRun], window: Window) -> Runs:
    shadows = (run for run in latest_first if run.period == Period.SHADOW and run.days_read(window))
    shadow = max(shadows, key=lambda run: run.days_read(window), default=None)
    baselines = [run for run in latest_first if run.period == Period.BASELINE]
    baselines.sort(key=lambda run: run.until > window.since)
    return first_comparable(Runs(repository, run, shadow) for run in [*baselines, None])


def first_comparable(pairs: Iterable[Runs]) -> Runs:
    """The first pair that can be compared, or else the first."""
    return min(pairs, key=lambda pair: bool(pair.not_compared))
