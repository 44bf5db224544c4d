"""What is known of a finding, and the outcome that follows from it. Pure functions."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import TextChoices

from pilots.lib.database import Choice


class Severity(Choice):
    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class FindingResponse(Choice):
    """What people did in a thread."""

    FIXED = "fixed"
    DISPUTED = "disputed"
    ACKNOWLEDGED = "acknowledged"


class ResolvedBy(Choice):
    PERSON = "person"
    BOT = "bot"


class PullState(TextChoices):
    OPEN = "open"
    ABANDONED = "abandoned"
    MERGED = "merged"


class FindingOutcome(TextChoices):
    ACTED_ON = "actedOn", "Acted on"
    ACKNOWLEDGED = "acknowledged"
    REJECTED = "rejected"
    IGNORED = "ignored"
    OPEN = "open"
    ABANDONED = "abandoned"


class FindingRow(NamedTuple):
    """A finding without its key. It holds no text, path or person."""

    bot: str | None
    """The bot's name, or None for a person's finding."""
    posted_at: datetime
    severity: str | None = None
    lines_changed: bool | None = None
    response: str | None = None
    resolved_by: str | None = None
    place: int | None = None


class Judgement(NamedTuple):
    outcome: FindingOutcome
    reason: str


def pull_state(merged_at: datetime | None, closed_at: datetime | None) -> PullState:
    return PullState.MERGED if merged_at else PullState.ABANDONED if closed_at else PullState.OPEN


def outcome_of(
    state: str, lines_changed: bool | None, response: str | None, resolved_by: str | None
) -> Judgement:
    """The first outcome that applies to a finding on a pull request in this `PullState`."""
    if state == PullState.OPEN:
        return Judgement(FindingOutcome.OPEN, "The pull request is still open.")
    if state == PullState.ABANDONED:
        return Judgement(FindingOutcome.ABANDONED, "The pull request was closed without a merge.")
    if response == FindingResponse.DISPUTED:
        return Judgement(FindingOutcome.REJECTED, "Someone disputed it, or gave it a thumbs-down.")
    if response == FindingResponse.FIXED:
        return Judgement(FindingOutcome.ACTED_ON, "Someone said that it was fixed.")
    if lines_changed:
        return Judgement(FindingOutcome.ACTED_ON, "A later commit changed its lines.")
    if response == FindingResponse.ACKNOWLEDGED:
        return Judgement(FindingOutcome.ACKNOWLEDGED, "Someone replied, or gave it a thumbs-up.")
    if resolved_by == ResolvedBy.PERSON:
        return Judgement(FindingOutcome.ACKNOWLEDGED, "Someone resolved the thread.")
    if resolved_by == ResolvedBy.BOT:
        return Judgement(FindingOutcome.IGNORED, "A bot resolved it, and no person responded.")
    return Judgement(FindingOutcome.IGNORED, "Its lines did not change, and no person responded.")
