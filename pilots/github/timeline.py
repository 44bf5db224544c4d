"""Parse a pull request's timeline, from either API, into the events that the review clock needs."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from pydantic import AliasChoices, AliasPath, Field

from pilots.github.paging import Node
from pilots.github.values import Account, Actor, Value


class EventKind(Enum):
    REQUESTED = auto()
    APPROVED = auto()
    REVIEWED = auto()
    """Any review other than an approval."""
    DRAFTED = auto()
    READIED = auto()
    CLOSED = auto()
    REOPENED = auto()


class TimelineEvent(NamedTuple):
    kind: EventKind
    at: datetime
    reviewer: Account | None = None
    """None for a team, a deleted account, or one that is hidden from the App."""
    commit: str | None = None


def _any_of(*paths: str) -> Any:
    choices = (AliasPath(*path.split(".")) for path in paths)
    return Field(None, validation_alias=AliasChoices(*choices))


class _Item(Value):
    """An entry of a timeline, in the shape of either API."""

    type: str | None = _any_of("event", "__typename")
    id: int | str | None = None
    at: datetime | None = _any_of("submitted_at", "submittedAt", "created_at", "createdAt")
    state: str | None = None
    reviewer: Actor = _any_of("user", "author", "requested_reviewer", "requestedReviewer")
    commit: str | None = _any_of("commit_id", "commit.oid")
    dismissed: int | str | None = _any_of("dismissed_review.review_id", "review.id")
    dismissed_state: str | None = _any_of("dismissed_review.state", "previousReviewState")
    old_head: str | None = _any_of("beforeCommit.oid")
    new_head: str | None = _any_of("afterCommit.oid")


_KINDS = {
    name: kind
    for kind, *names in [
        (EventKind.REQUESTED, "review_requested", "ReviewRequestedEvent"),
        (EventKind.REVIEWED, "reviewed", "PullRequestReview"),
        (EventKind.DRAFTED, "convert_to_draft", "ConvertToDraftEvent"),
        (EventKind.READIED, "ready_for_review", "ReadyForReviewEvent"),
        (EventKind.CLOSED, "closed", "ClosedEvent"),
        (EventKind.REOPENED, "reopened", "ReopenedEvent"),
    ]
    for name in names
}
REST_EVENTS = {*_KINDS, "review_dismissed"}


def parse_timeline(timeline: Iterable[Node]) -> list[TimelineEvent]:
    items = [_Item.parse(entry) for entry in timeline]
    # Dismissing a review overwrites its state, so take the original from the dismissal event.
    before = {str(item.dismissed): item.dismissed_state for item in items if item.dismissed}
    force_pushes = [item for item in items if item.old_head and item.new_head]
    events = []
    for item in items:
        kind = _KINDS.get(item.type or "")
        state = (before.get(str(item.id)) or item.state or "").lower()
        if kind is EventKind.REVIEWED and state == "approved":
            kind = EventKind.APPROVED
        if kind and item.at and state != "pending":
            commit = _reviewed_commit(item.commit, item.at, force_pushes)
            events.append(TimelineEvent(kind, item.at, item.reviewer, commit))
    return events


def _reviewed_commit(commit: str | None, at: datetime, force_pushes: Sequence[_Item]) -> str | None:
    """Trace a review's commit back through the force-pushes that came after the review.

    GitHub moves an approval to the new head on a rebase, which would look like another round.
    """
    for push in reversed(force_pushes):
        if push.at and push.at > at and push.new_head == commit:
            commit = push.old_head
    return commit
