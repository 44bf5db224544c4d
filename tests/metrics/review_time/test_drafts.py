"""A draft that was never ready for review did not go unreviewed."""

from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from metrics.review_time.aggregates import aggregate
from metrics.review_time.clock import time_review
from pilots.github.timeline import EventKind, TimelineEvent

OPENED = datetime(2026, 11, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("is_draft", "kinds", "unreviewed"),
    [
        (True, [], 0),
        (False, [], 1),
        (True, [EventKind.DRAFTED], 1),
        (True, [EventKind.READIED, EventKind.DRAFTED], 1),
    ],
)
def test_a_closed_pull_request_went_unreviewed_only_if_it_was_ready(is_draft, kinds, unreviewed):
    pull = SimpleNamespace(
        number=1,
        author=None,
        is_draft=is_draft,
        created_at=OPENED,
        merged_at=None,
        closed_at=OPENED + timedelta(hours=1),
        events=[
            TimelineEvent(kind, OPENED + timedelta(minutes=n + 1)) for n, kind in enumerate(kinds)
        ],
    )

    assert aggregate([time_review(pull, "agent")]).agent.never_reviewed == unreviewed
