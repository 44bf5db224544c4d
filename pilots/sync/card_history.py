"""Turn a comment's edit history into the cards that it displayed. Pure functions."""

from collections.abc import Sequence
from datetime import datetime

from pilots.github.comments import Comment, Revision
from pilots.models import Bot
from pilots.models.cards import DisplayStatus
from pilots.sync.card_showing import Shown, reported, showing_at, takes_votes
from pilots.sync.markers import is_the_bot, status_of


def displays_of(comment: Comment, bot: Bot | None, stored: Sequence[Shown]) -> list[Shown]:
    """The displays that the comment should have, oldest first. `bot` is None if not watched."""
    claimed = reported(stored)
    if bot is None or (claimed and not (bot.marker and is_the_bot(bot, comment.author))):
        return claimed
    watched = _from_edits(comment, bot, [shown for shown in stored if shown.watched])
    # Trust the displays that the bot reported, unless they hide a card that got a 👎.
    hides_a_card = any(
        takes_votes(showing_at(watched, each.created_at))
        and not takes_votes(showing_at(claimed, each.created_at))
        for each in comment.reactions
        if each.content == "THUMBS_DOWN"
    )
    return claimed if claimed and not hides_a_card else watched


def _from_edits(comment: Comment, bot: Bot, stored: Sequence[Shown]) -> list[Shown]:
    revisions = {revision.edited_at: revision for revision in comment.revisions}
    seen = {shown.at: shown for shown in stored}
    displays: list[Shown] = []
    status = None
    for at in sorted(revisions.keys() | seen.keys()):
        revision, known = revisions.get(at), seen.get(at)
        text = revision.text if revision else None
        before, status = status, None if text is None else status_of(bot, text)
        if known and status is None and (text is None or known.card):
            displays.append(known)  # its text was erased, or the marker has since been reworded
        elif revision and _is_by_the_bot(revision, comment, known):
            displays += _started(comment, at, status, displays)
        elif revision and not (displays and _changes_nothing(text, status, before, displays[-1])):
            # If GitHub names no editor, go by the marker alone.
            displays += _started(
                comment, at, None if revision.editor or known else status, displays
            )
    return displays


def _changes_nothing(text: str | None, status: str | None, before: str | None, last: Shown) -> bool:
    """Whether a person's edit, such as ticking a box, left the comment's status as it was."""
    return text is None or status in (before, last.status)


def _is_by_the_bot(revision: Revision, comment: Comment, known: Shown | None) -> bool:
    """Whether the comment's author made this edit, or it is already stored as a card."""
    editor, author = revision.editor, comment.author  # deleted accounts are None, and match
    return (editor and editor.id) == (author and author.id) or bool(known and known.card)


def _started(
    comment: Comment, at: datetime, status: DisplayStatus | None, earlier: Sequence[Shown]
) -> list[Shown]:
    """The display that a revision starts, if any. With no marker, it only ends an earlier one."""
    if status is None or status == DisplayStatus.PENDING:
        return [Shown(at, DisplayStatus.PENDING, None, watched=True)] if status or earlier else []
    return [Shown(at, status, f"github-{comment.database_id}-{at:%Y%m%dT%H%M%SZ}", watched=True)]
