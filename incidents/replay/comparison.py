"""Compare recorded runs, incident by incident."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from incidents.replay.models import ReplayResult, ReplayRun
from incidents.replay.status import Status
from pilots.lib.errors import UsageError

MAX_RUNS = 10


@dataclass(frozen=True)
class IncidentRow:
    """One incident, with its result in each run: `None` where the run's pack did not hold it."""

    name: str
    by_run: list[tuple[ReplayRun, ReplayResult | None]]

    @property
    def results(self) -> list[ReplayResult | None]:
        return [result for _, result in self.by_run]

    @property
    def differs(self) -> bool:
        return len({result and result.status_text for result in self.results}) > 1

    @property
    def gained(self) -> bool:
        """Whether the last run matched an incident that the first run tried and failed."""
        return _only_one_matched(self.results[-1], self.results[0])

    @property
    def lost(self) -> bool:
        return _only_one_matched(self.results[0], self.results[-1])


@dataclass(frozen=True)
class RunComparison:
    runs: list[ReplayRun]
    """Oldest first."""
    rows: list[IncidentRow]

    @property
    def gained(self) -> int:
        return sum(row.gained for row in self.rows)

    @property
    def lost(self) -> int:
        return sum(row.lost for row in self.rows)


def compare_runs(runs: Sequence[ReplayRun]) -> RunComparison:
    """Line up the runs' results by the incident's name, in one query."""
    if not 1 <= len(runs) <= MAX_RUNS:
        raise UsageError(f"choose from 1 to {MAX_RUNS} runs to compare")
    ordered = sorted(runs, key=lambda run: (run.started_at, run.pk))
    by_name: dict[str, dict[int, ReplayResult]] = defaultdict(dict)
    for result in ReplayResult.objects.filter(run__in=ordered):
        by_name[result.name][result.run_id] = result
    rows = [
        IncidentRow(name, [(run, by_name[name].get(run.pk)) for run in ordered])
        for name in sorted(by_name)
    ]
    return RunComparison(ordered, rows)


def _only_one_matched(winner: ReplayResult | None, loser: ReplayResult | None) -> bool:
    if winner is None or loser is None:
        return False
    return winner.status == Status.MATCHED and loser.status in (Status.MISSED, Status.NO_REPORT)
