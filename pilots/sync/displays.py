"""What a comment showed, and when. Values in, values out."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from graft.github.comments import Comment
from pilots.models import CardSource
from pilots.models.evidence import DisplayStatus
from pilots.sync.sources import is_the_bot, status_of


class Shown(NamedTuple):
    at: datetime
    status: str
    card: str | None
    """Its key."""
    watched: bool


def is_worth_reading(comment: Comment, source: CardSource | None, stored: Sequence[Shown]) -> bool:
    """Whether the comment's edits and reactions could bear on a card."""
    if source is None:
        return any(not shown.watched for shown in stored)
    # An edit may have taken the marker away since the last poll.
    may_be_card = comment.last_edited_at is not None or status_of(source, comment.body) is not None
    return bool(stored) or (may_be_card and is_the_bot(source, comment.author))


def displays_of(
    comment: Comment, source: CardSource | None, stored: Sequence[Shown]
) -> list[Shown]:
    """The displays that the comment should have, oldest first. The bot's own word comes first."""
    if (reported := [shown for shown in stored if not shown.watched]) or source is None:
        return reported
    if not (is_the_bot(source, comment.author) or (comment.author is None and stored)):
        return []

    # GitHub forgets old revisions, and people can erase one. What was seen at the time stands.
    revisions = {revision.edited_at: revision for revision in comment.revisions}
    seen = {shown.at: shown for shown in stored}
    displays: list[Shown] = []
    for at in sorted(revisions.keys() | seen.keys()):
        revision = revisions.get(at)
        if at in seen and (revision is None or revision.text is None):
            displays.append(seen[at])
        elif revision:
            status = None if revision.text is None else status_of(source, revision.text)
            if revision.editor and comment.author and revision.editor.id != comment.author.id:
                # A person's edit, such as ticking a box, is never a new card of the bot's.
                if displays and (status == displays[-1].status or revision.text is None):
                    continue
                status = None
            if status or displays:
                displays.append(_watched(comment, at, status or DisplayStatus.PENDING))
    return displays


def _watched(comment: Comment, at: datetime, status: DisplayStatus) -> Shown:
    key = f"github-{comment.database_id}-{at:%Y%m%dT%H%M%SZ}"
    return Shown(at, status, None if status == DisplayStatus.PENDING else key, watched=True)
