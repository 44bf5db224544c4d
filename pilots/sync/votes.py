"""Turn the thumbs on comments into votes on cards. Pure functions."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from pilots.github.comments import Comment
from pilots.models.cards import DisplayStatus, Thumb
from pilots.sync.card_showing import Shown, showing_at, takes_votes

THUMBS = {"THUMBS_UP": Thumb.UP, "THUMBS_DOWN": Thumb.DOWN}


class ReactionVote(NamedTuple):
    """A vote by reaction. The first three fields identify it."""

    card: str
    user_id: int
    at: datetime
    verdict: str
    login: str
    is_bot: bool


class CardComment:
    """A live comment, with the displays that it should have and the ones that are stored."""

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

    def card_at(self, moment: datetime | None) -> str | None:
        """The key of the card that was showing then, or is showing now."""
        shown = showing_at(self.displays, moment)
        return shown.card if shown and shown.status != DisplayStatus.PENDING else None

    def card_voted_on(self, verdict: str, moment: datetime) -> str | None:
        """As `card_at`, but a notice reported after a 👎 cannot take that vote off its card."""
        if verdict == Thumb.DOWN and not takes_votes(showing_at(self.displays, moment)):
            known = (d for d in self.displays if d.reported_at is None or d.reported_at < moment)
            if (shown := showing_at(known, moment)) and takes_votes(shown):
                return shown.card
        return self.card_at(moment)


def reaction_votes(
    comments: Sequence[CardComment], stored: Iterable[ReactionVote]
) -> Collection[ReactionVote]:
    """The reaction votes that a pull request should have, given the ones that are stored."""
    found = [kept for vote in stored if (kept := _kept_vote(vote, comments))]
    for each in comments:
        author = each.comment.author
        for thumb in each.thumbs:
            verdict = THUMBS[thumb.content].value
            if (user := thumb.user) and (card := each.card_voted_on(verdict, thumb.created_at)):
                # Treat the comment's author as a bot: GraphQL types every reactor as a user.
                is_bot = user.is_bot or (author is not None and user.id == author.id)
                found.append(
                    ReactionVote(card, user.id, thumb.created_at, verdict, user.login, is_bot)
                )
    return {vote[:3]: vote for vote in found}.values()


def _kept_vote(vote: ReactionVote, comments: Sequence[CardComment]) -> ReactionVote | None:
    """The stored vote, if it still counts although no live reaction accounts for it."""
    sources = [
        each for each in comments if vote.card in each.cards and each.comment.created_at <= vote.at
    ]
    if not sources:
        return vote  # its comment has been deleted
    source = next((each for each in sources if each.card_at(vote.at) == vote.card), sources[0])
    # The vote moves to another card if an earlier display has been found since it was stored.
    card = source.card_voted_on(vote.verdict, vote.at)
    if card is None and all(shown.watched for shown in source.displays):
        return vote  # a marker setting changed, and may be changed back
    if any((vote.user_id, vote.at) in each.cast for each in sources):
        return None
    withdrawn = (vote.verdict, vote.at) not in source.cast_by_deleted_users
    # A vote on a replaced card is kept, or fixing a card would erase the 👎 that led to the fix.
    if card is None or (withdrawn and card == source.card_at(None)):
        return None
    return vote._replace(card=card)
