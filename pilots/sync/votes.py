"""Which reactions are votes, and on which card. Values in, values out."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from pilots.github.comments import Comment
from pilots.models.cards import DisplayStatus, Thumb
from pilots.sync.card_history import Shown

THUMBS = {"THUMBS_UP": Thumb.UP, "THUMBS_DOWN": Thumb.DOWN}


class Ballot(NamedTuple):
    """A vote by reaction. The first three fields identify it."""

    card: str
    user_id: int
    at: datetime
    verdict: str
    login: str
    is_bot: bool


class Board:
    """A comment as it is now, with the displays that it should have and those that it had."""

    def __init__(self, comment: Comment, displays: Sequence[Shown], stored: Sequence[Shown]):
        self.comment = comment
        self.displays = displays
        self.cards = {shown.card for shown in (*displays, *stored)}
        self.thumbs = sorted(
            (reaction for reaction in comment.reactions if reaction.content in THUMBS),
            key=lambda reaction: (reaction.created_at, reaction.database_id or 0),
        )
        self.cast = {(thumb.user.id, thumb.created_at) for thumb in self.thumbs if thumb.user}
        self.cast_by_deleted_users = {
            (THUMBS[thumb.content].value, thumb.created_at)
            for thumb in self.thumbs
            if not thumb.user
        }
        # A reaction's time is in whole seconds, and a bot may report finer ones.
        self._starts = [shown.at.replace(microsecond=0) for shown in displays]

    def card_at(self, moment: datetime) -> str | None:
        return self._card_of(bisect_right(self._starts, moment))

    @property
    def showing(self) -> str | None:
        return self._card_of(len(self.displays))

    def _card_of(self, nth: int) -> str | None:
        if nth == 0 or self.displays[nth - 1].status == DisplayStatus.PENDING:
            return None
        return self.displays[nth - 1].card


def ballots(boards: Sequence[Board], stored: Iterable[Ballot]) -> Collection[Ballot]:
    """All the votes by reaction that a pull request should have, given those that it has."""
    found = [kept for ballot in stored if (kept := _without_its_reaction(ballot, boards))]
    for board in boards:
        author = board.comment.author
        for thumb in board.thumbs:
            if (user := thumb.user) and (card := board.card_at(thumb.created_at)):
                # GraphQL calls every reactor a user, and a bot may have an ordinary login.
                is_bot = user.is_bot or (author is not None and user.id == author.id)
                verdict = THUMBS[thumb.content].value
                found.append(Ballot(card, user.id, thumb.created_at, verdict, user.login, is_bot))
    return {ballot[:3]: ballot for ballot in found}.values()


def _without_its_reaction(ballot: Ballot, boards: Sequence[Board]) -> Ballot | None:
    """The vote, if it stands though no live reaction accounts for it."""
    homes = [
        board
        for board in boards
        if ballot.card in board.cards and board.comment.created_at <= ballot.at
    ]
    if not homes:
        return ballot  # its comment has been deleted
    home = next((board for board in homes if board.card_at(ballot.at) == ballot.card), homes[0])
    # It moves if a display has come to light since it was placed.
    card = home.card_at(ballot.at)
    if card is None and all(shown.watched for shown in home.displays):
        return ballot  # the markers have been edited, and the edit may be undone
    if any((ballot.user_id, ballot.at) in board.cast for board in homes):
        return None
    withdrawn = (ballot.verdict, ballot.at) not in home.cast_by_deleted_users
    # On a card that was replaced it stands, or each fix would erase the complaint that led to it.
    if card is None or (withdrawn and card == home.showing):
        return None
    return ballot._replace(card=card)
