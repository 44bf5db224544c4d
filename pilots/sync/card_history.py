"""What a comment showed, and when. Values in, values out."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pilots.github.comments import Comment, Revision
from pilots.models import CardSource
from pilots.models.cards import DisplayStatus
from pilots.sync.sources import is_the_bot, status_of


class Shown(NamedTuple):
    at: datetime
    status: str
    card: str | None
    """Its key."""
    watched: bool


def is_worth_reading(comment: Comment, source: CardSource | None, stored: Sequence[Shown]) -> bool:
    """Whether its edits and reactions could bear on a card. If not, what is stored of it stays."""
    if any(not shown.watched for shown in stored):
        return True
    if source is None:
        return False
    if stored:
        return comment.author is None or is_the_bot(source, comment.author)
    # An edit may have taken the marker away since the last poll.
    may_be_card = comment.last_edited_at is not None or status_of(source, comment.body) is not None
    return may_be_card and is_the_bot(source, comment.author)


def displays_of(
    comment: Comment, source: CardSource | None, stored: Sequence[Shown]
) -> list[Shown]:
    """The displays that the comment should have, oldest first. The bot's own word comes first."""
    if (reported := [shown for shown in stored if not shown.watched]) or source is None:
        return reported

    revisions = {revision.edited_at: revision for revision in comment.revisions}
    seen = {shown.at: shown for shown in stored}
    displays: list[Shown] = []
    status = None
    for at in sorted(revisions.keys() | seen.keys()):
        revision = revisions.get(at)
        text = revision.text if revision else None
        before, status = status, None if text is None else status_of(source, text)
        # What was seen stands if its text is gone, or the marker has moved on to a new wording.
        if at in seen and status is None and (text is None or seen[at].card):
            displays.append(seen[at])
        elif revision:
            as_before = bool(displays) and (text is None or status in (before, displays[-1].status))
            if _is_by_its_author(revision, comment) or (at in seen and seen[at].card):
                shows = status
            elif as_before:
                continue  # a person's edit, such as ticking a box, is no new card of the bot's
            else:
                # GitHub need not name an editor, and the marker is then all there is to go by.
                shows = None if revision.editor or at in seen else status
            if shows or displays:
                displays.append(_watched(comment, at, shows or DisplayStatus.PENDING))
    return displays


def _is_by_its_author(revision: Revision, comment: Comment) -> bool:
    """A deleted account is no one, so with the author gone, only an edit by no one is theirs."""
    editor, author = revision.editor, comment.author
    return (editor and editor.id) == (author and author.id)


def _watched(comment: Comment, at: datetime, status: DisplayStatus) -> Shown:
    key = f"github-{comment.database_id}-{at:%Y%m%dT%H%M%SZ}"
    return Shown(at, status, None if status == DisplayStatus.PENDING else key, watched=True)
