"""The review clock's result for one pull request."""

from datetime import datetime
from typing import NamedTuple

from pilots.lib.database import Choice


class StartBasis(Choice):
    REVIEW_REQUESTED = "review_requested"
    READY_FOR_REVIEW = "ready_for_review"
    OPENED = "opened"


class TimedState(Choice):
    OPEN = "open"
    DRAFT = "draft"
    MERGED = "merged"
    CLOSED = "closed"


class Timing(NamedTuple):
    """One pull request's timings. A duration is None until its approval or merge happens."""

    number: int
    author_kind: str
    opened_at: datetime
    state: str
    start_basis: str
    minutes_to_first_approval: float | None = None
    minutes_to_merge: float | None = None
    working_minutes_to_first_approval: float | None = None
    working_minutes_to_merge: float | None = None
    review_rounds: int = 0
    self_approvals: int = 0
    bot_approvals: int = 0
    approved_before_start: bool = False
    never_ready: bool = False
