"""Store a replay's statuses and counts for the console."""

from django.db import transaction

from incidents.replay.models import ReplayResult, ReplayRun
from incidents.replay.results import Replay

_COUNTS = {"total", "matched", "missed", "no_report", "not_run", "outcome_only"}


@transaction.atomic
def record_replay(replay: Replay, label: str = "") -> ReplayRun:
    run = ReplayRun.objects.create(
        pack=replay.pack,
        investigator=replay.investigator,
        label=label,
        started_at=replay.started_at,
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
        )
        for result in replay.incidents
    )
    return run
