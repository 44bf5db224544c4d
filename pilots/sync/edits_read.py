"""Remember which edit histories have been read, so that a sweep need not download them again."""

import hashlib
from collections.abc import Collection, Iterable

from pilots.github.comments import TIMESTAMP_SKEW, Comment
from pilots.models import Change
from pilots.sync.card_showing import Shown


def is_up_to_date(change: Change, comment: Comment, stored: Collection[Shown]) -> bool:
    """Whether the stored displays are current, so that the edit history need not be read."""
    if not comment.last_edited_at:
        return True
    # The history can overrule the displays that a bot reported, if they hide a card with a 👎.
    is_disputed = any(not shown.watched for shown in stored) and (
        any(shown.watched for shown in stored)
        or any(reaction.content == "THUMBS_DOWN" for reaction in comment.reactions)
    )
    return not (is_disputed or change.read_due_at) and _fingerprint(comment) in change.edits_read


def fingerprints(comments: Iterable[Comment]) -> str:
    """The value of `Change.edits_read` once these comments' displays are stored."""
    return " ".join(_fingerprint(comment) for comment in comments if _has_last_edit(comment))


def _has_last_edit(comment: Comment) -> bool:
    """Whether the edit history is current. GitHub's can lag behind the comment's text."""
    if (last := comment.last_edited_at) is None or comment.lacks_edits:
        return comment.lacks_edits
    return any(edit.edited_at >= last - TIMESTAMP_SKEW for edit in comment.edits)


def _fingerprint(comment: Comment) -> str:
    # Include the body, to tell apart two edits in the same second.
    state = ascii((comment.database_id, str(comment.last_edited_at), comment.body))
    return hashlib.sha256(state.encode()).hexdigest()[:16]
