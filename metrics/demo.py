"""Made-up review times for the demo."""

import random
from collections.abc import Iterable, Iterator
from datetime import timedelta
from math import log

from metrics.models.review_time import Period
from metrics.review_time.records import RunEndRecord, RunRecord, TimingRecord
from metrics.review_time.timing import StartBasis, TimedState
from pilots.lib.window import Window
from pilots.models.changes import AuthorKind
from pilots.records.base import Record

PRS_A_DAY = 2
AGENT_SHARE = 0.35
MEDIAN_MINUTES = {
    (Period.BASELINE, AuthorKind.AGENT): 540,
    (Period.BASELINE, AuthorKind.HUMAN): 300,
    (Period.SHADOW, AuthorKind.AGENT): 290,
    (Period.SHADOW, AuthorKind.HUMAN): 260,
}


def review_time_records(
    repository_ids: Iterable[int], baseline: Window, shadow: Window, draw: random.Random
) -> Iterator[Record]:
    """A finished run of each period for each repository."""
    for repository in repository_ids:
        first_number = 1
        for period, window in ((Period.BASELINE, baseline), (Period.SHADOW, shadow)):
            run = RunRecord(
                repository=repository,
                key=f"made-up-{period}-{window.since}-{window.until}",
                period=period,
                since=window.since,
                until=window.until,
                started_at=window.end,
            )
            yield run
            days = sorted(draw.random() * window.days for _ in range(window.days * PRS_A_DAY))
            for number, day in enumerate(days, first_number):
                yield _pull_request(run, number, day, draw)
            first_number += len(days)
            yield RunEndRecord(repository=repository, run=run.key, finished_at=window.end)


def _pull_request(run: RunRecord, number: int, day: float, draw: random.Random) -> TimingRecord:
    window = Window(run.since, run.until)
    kind = AuthorKind.AGENT if draw.random() < AGENT_SHARE else AuthorKind.HUMAN
    state, reviewed = draw.choices(
        [
            (TimedState.MERGED, True),
            (TimedState.MERGED, False),
            (TimedState.CLOSED, False),
            (TimedState.OPEN, False),
        ],
        weights=[89, 3, 5, 3],
    )[0]
    to_approval = round(draw.lognormvariate(log(MEDIAN_MINUTES[run.period, kind]), 1.1), 1)
    to_merge = round(to_approval + draw.lognormvariate(log(70), 1.2), 1)
    return TimingRecord(
        repository=run.repository,
        run=run.key,
        number=number,
        author_kind=kind,
        opened_at=window.start + timedelta(minutes=int(day * 24 * 60)),
        state=state,
        start_basis=draw.choices(list(StartBasis), weights=[75, 10, 15])[0],
        minutes_to_first_approval=to_approval if reviewed else None,
        minutes_to_merge=to_merge if state == TimedState.MERGED else None,
        review_rounds=draw.choices([1, 2, 3, 4], weights=[55, 28, 12, 5])[0] if reviewed else 0,
        bot_approvals=int(draw.random() < 0.04),
    )
