"""Store a replay's statuses and counts for the console."""

from pathlib import Path

from django.db import transaction

from incidents.replay.models import ReplayResult, ReplayRun
from incidents.replay.render import PILOT_MD
from incidents.replay.results import Replay
from pilots.lib.terminal import terminal_safe

_COUNTS = {"total", "matched", "missed", "no_report", "not_run", "outcome_only"}
_COUNTS |= {"with_files", "first_file_right", "confidently_wrong", "abstained"}


@transaction.atomic
def record_replay(replay: Replay, out: Path, label: str = "") -> ReplayRun:
    run = ReplayRun.objects.create(
        pack=replay.pack,
        investigator=replay.investigator,
        label=label,
        started_at=replay.started_at,
        results_path=terminal_safe(str(out / PILOT_MD)),
        sandboxed=replay.sandboxed,
        baselines=[baseline.model_dump() for baseline in replay.baselines],
        **replay.summary.model_dump(include=_COUNTS, by_alias=False),
    )
    ReplayResult.objects.bulk_create(
        ReplayResult(
            run=run,
            name=result.name,
            status=result.status,
            outcome_only=result.outcome_only,
            attempts=result.attempts,
            matches=result.matches,
            miss_kinds=result.miss_kinds,
            seconds=result.seconds,
            tokens=result.tokens,
        )
        for result in replay.incidents
    )
    return run
