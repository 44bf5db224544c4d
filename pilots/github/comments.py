"""Read a pull request's comments and review bodies, with their edits and reactions."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import Field

from pilots.github.client import Client
from pilots.github.errors import Missing, TooHeavy, Unreadable
from pilots.github.paging import Connection, Node, as_unreadable, read_nodes
from pilots.github.pulls import PullRef, read_each
from pilots.github.values import ACCOUNT_FIELDS, Actor, Value

BATCH_SIZE = 100
TIMESTAMP_SKEW = timedelta(seconds=2)


class Revision(Value):
    edited_at: datetime
    editor: Actor = None
    text: str | None = Field(None, validation_alias="diff", repr=False)
    """The whole body. None once someone has erased the revision."""
    deleted_at: datetime | None = None


class Reaction(Value):
    database_id: int | None = None
    content: str
    created_at: datetime
    user: Actor


class Comment(Value):
    """An issue comment, or the body of a review."""

    node_id: str = Field(validation_alias="id")
    database_id: int = Field(validation_alias="fullDatabaseId")
    author: Actor
    body: str = Field(repr=False)
    created_at: datetime
    submitted_at: datetime | None = None
    last_edited_at: datetime | None
    edits: list[Revision] = []
    reactions: list[Reaction] = []
    lacks_edits: bool = False
    """It has been edited, and its edits were not asked for."""

    @property
    def revisions(self) -> list[Revision]:
        """The versions of its text, oldest first. Of several in one second, the last wins."""
        shown_at = self.submitted_at or self.created_at
        # Edits in the same second keep GitHub's order (newest first), so sort, then reverse.
        history = sorted(self.edits, key=lambda edit: edit.edited_at, reverse=True)[::-1]
        latest_at = self.last_edited_at or shown_at
        # GitHub can stamp the original revision just after its comment. Use the comment's time.
        if len(history) > 1 and history[0].edited_at <= shown_at + TIMESTAMP_SKEW:
            history[0] = history[0].model_copy(update={"edited_at": shown_at})
        if history and history[-1].text == self.body:
            latest_at = history[-1].edited_at
        editors = {edit.edited_at: edit.editor for edit in history}
        latest = Revision(edited_at=latest_at, text=self.body).model_copy(
            update={"editor": editors.get(latest_at, self.author)}
        )
        by_time = {}
        for revision in (*history, latest):
            # A review can be edited before it is submitted, while nobody else sees it.
            moment = max(revision.edited_at, shown_at)
            text = None if revision.deleted_at else revision.text
            by_time[moment] = revision.model_copy(update={"edited_at": moment, "text": text})
        return list(by_time.values())


class Conversation(NamedTuple):
    """A pull request's wanted comments, with their edits and reactions, and its state."""

    merged_at: datetime | None
    closed_at: datetime | None
    comments: list[Comment]


class _Closing(Value):
    merged_at: datetime | None
    closed_at: datetime | None


_COMMENT = f"id fullDatabaseId body createdAt lastEditedAt author {{ {ACCOUNT_FIELDS} }}"
_COMMENTS = Connection("comments", _COMMENT)
_REVIEWS = Connection("reviews", f"{_COMMENT} submittedAt")
_CONVERSATION = f"mergedAt closedAt {_COMMENTS.first_page()} {_REVIEWS.first_page()}"

_EDITS = Connection("userContentEdits", f"editedAt deletedAt diff editor {{ {ACCOUNT_FIELDS} }}")
REACTIONS = Connection("reactions", "databaseId content createdAt user { databaseId login }")
_REACTED = f"... on Reactable {{ {REACTIONS.first_page()} }} ... on Comment {{ body lastEditedAt }}"
_DETAIL = f"{_REACTED} ... on Comment {{ {_EDITS.first_page()} }}"

CommentFilter = Callable[[PullRef, Comment], bool]


def read_conversations(
    client: Client,
    refs: Sequence[PullRef],
    wanted: CommentFilter,
    needs_edits: CommentFilter = lambda ref, comment: True,
) -> dict[PullRef, Conversation | Unreadable]:
    """List each pull request's comments, then read the reactions and edits of the `wanted` ones.

    One unreadable comment makes its conversation unreadable. A single query would cost about a
    hundred times the points, because GitHub charges for every connection that could exist.
    """

    def outline(node: Node) -> Conversation:
        reviews = [review for review in _REVIEWS.read(client, node) if review["submittedAt"]]
        closing = _Closing.parse(node)
        comments = [Comment.parse(item) for item in (*_COMMENTS.read(client, node), *reviews)]
        return Conversation(closing.merged_at, closing.closed_at, comments)

    found = read_each(client, refs, _CONVERSATION, outline)
    for ref, listed in found.items():
        if isinstance(listed, Conversation):
            listed.comments[:] = [comment for comment in listed.comments if wanted(ref, comment)]
    # Ask `needs_edits` again for the second pass: the first may find a new edit or reaction.
    for with_edits, fields in ((False, _REACTED), (True, _DETAIL)):
        chosen = [
            (ref, listed.comments, index)
            for ref, listed in found.items()
            if isinstance(listed, Conversation)
            for index, comment in enumerate(listed.comments)
            if needs_edits(ref, comment) == with_edits
        ]
        ids = [comments[index].node_id for _, comments, index in chosen]
        details = read_nodes(client, ids, fields, BATCH_SIZE)
        for (ref, comments, index), (_, node) in zip(chosen, details, strict=True):
            try:
                comments[index] = _in_full(client, comments[index], node)
            except (TooHeavy, Unreadable) as error:
                cause = as_unreadable(client, error)
                # Convert `Missing`, which callers would take to mean that the pull request is gone.
                found[ref] = Unreadable(str(cause)) if isinstance(cause, Missing) else cause
    return found


def _in_full(client: Client, comment: Comment, node: Node | Unreadable) -> Comment:
    if isinstance(node, Unreadable):
        raise node
    has_edits = _EDITS.name in node
    # Use the body from this second read, so that it matches the edits and reactions.
    return Comment.parse(
        dict(comment)
        | {
            "body": node["body"],
            "last_edited_at": node["lastEditedAt"],
            "edits": _EDITS.read(client, node) if has_edits else [],
            "lacks_edits": bool(node["lastEditedAt"]) and not has_edits,
            "reactions": REACTIONS.read(client, node),
        }
    )
