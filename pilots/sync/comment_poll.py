"""Poll the comments of pull requests, and store the cards and votes that they hold."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from pilots.bots import learn_account
from pilots.github.comments import Comment, Conversation, read_conversations
from pilots.github.errors import Unreadable
from pilots.github.pulls import PullRef
from pilots.github.values import Account
from pilots.lib.database import batched
from pilots.models import AppActivity, Bot, Card, Change, Display, OtherThumbs, Vote
from pilots.models.cards import CardStatus, DisplayStatus, VoteSource
from pilots.records.base import Record
from pilots.records.cards import CardRecord, DisplayRecord, VoteRecord
from pilots.records.store import BATCH_SIZE, store_records
from pilots.sync.card_history import displays_of
from pilots.sync.card_showing import Shown, reported
from pilots.sync.edits_read import fingerprints, is_up_to_date
from pilots.sync.markers import belongs_to_another, is_the_bot, owner_of, was_never_its_card
from pilots.sync.other_comments import app_activity, other_thumbs
from pilots.sync.read_queue import locked
from pilots.sync.run import Batch, Run
from pilots.sync.votes import CardComment, ReactionVote, reaction_votes

Displays = Mapping[int, Mapping[Shown, int]]
"""One bot's stored displays on one pull request: comment id -> display -> its primary key."""


class Poll(NamedTuple):
    conversations: dict[PullRef, Conversation | Unreadable]
    new_voters: Mapping[PullRef, set[int]]
    """The people who cast a vote that was not stored before."""


def poll_comments(run: Run, batch: Batch, *, reread_edits: bool = True) -> Poll:
    """Make stored cards and votes match GitHub. A pull request read only in part is left alone.

    One read of a pull request serves all the team's bots. Without `reread_edits`, a comment's
    edit history is read only if it could change what is stored.
    """
    began_at = timezone.now()
    bots = list(run.team.bots.all())
    known = _stored_displays(batch.values())
    listed: dict[PullRef, list[Comment]] = defaultdict(list)

    def wanted(ref: PullRef, comment: Comment) -> bool:
        listed[ref].append(comment)
        has_text = bool(comment.body or comment.last_edited_at)
        return any(
            comment.database_id in known[batch[ref].pk, bot.pk]
            or (has_text and is_the_bot(bot, comment.author))
            for bot in _to_read(batch[ref], bots)
        )

    def needs_edits(ref: PullRef, comment: Comment) -> bool:
        change, key = batch[ref], comment.database_id
        stored = [shown for bot in bots for shown in known[change.pk, bot.pk].get(key, ())]
        return reread_edits or not is_up_to_date(change, comment, stored)

    reread_edits |= any(bot.needs_backfill and not bot.removed_at for bot in bots)
    answers = read_conversations(run.client, list(batch), wanted, needs_edits)
    whole = {
        batch[ref].pk: (ref, found.comments)
        for ref, found in answers.items()
        if isinstance(found, Conversation)
    }
    edits = _Edits()
    with transaction.atomic():
        current = _claim(whole, began_at)
        displays, votes = _stored_displays(current), _stored_votes(current)
        bots = list(run.team.bots.all())  # one may have been renamed or removed meanwhile
        for pk in current:
            ref, comments = whole[pk]
            edits.activity += app_activity(pk, listed[ref])
            shown = {key for bot in bots for key in displays[pk, bot.pk]}
            owned = [(comment, _owner(comment, bots, shown)) for comment in comments]
            if (read := fingerprints(comments)) != batch[ref].edits_read:
                edits.edits_read.append(Change(pk=pk, edits_read=read))
            for bot in _to_read(batch[ref], bots):
                place = _Place(ref, pk, bot)
                edits.add(place, bots, owned, displays[pk, bot.pk], votes[pk, bot.pk])
        edits.store(current)
    run.counts.polled += len(whole)
    run.counts.votes += edits.new_votes
    return Poll(answers, edits.new_voters)


def _to_read(change: Change, bots: Iterable[Bot]) -> list[Bot]:
    """The bots to poll for. One removed since the last poll counts: it may have unread votes."""
    polled_at = change.polled_at or change.opened_at or change.seen_at
    return [bot for bot in bots if not bot.removed_at or bot.removed_at > polled_at]


def _owner(comment: Comment, bots: Sequence[Bot], shown: Container[int]) -> Bot | None:
    """The comment's bot. None if its edits were not read and it has displays, which are kept."""
    return None if comment.lacks_edits and comment.database_id in shown else owner_of(comment, bots)


def _claim(changes: Iterable[int], began_at: datetime) -> list[int]:
    """Lock the pull requests and mark them polled. Skip those that a later poll has stored."""
    later = Q(polled_at__gt=began_at, polled_at__lte=timezone.now())
    rows = locked(Change.objects.filter(~later, pk__in=changes))
    current = list(rows.values_list("pk", flat=True))
    Change.objects.filter(pk__in=current).update(polled_at=began_at)
    return current


class _Place(NamedTuple):
    """One bot on one pull request."""

    ref: PullRef
    change: int
    bot: Bot

    @property
    def record_keys(self) -> dict[str, Any]:
        return {
            "repository": self.ref.repository_id,
            "number": self.ref.number,
            "bot": self.bot.name,
        }

    def is_after_removal(self, moment: datetime) -> bool:
        return self.bot.removed_at is not None and moment > self.bot.removed_at


@dataclass
class _Edits:
    """The differences between what is stored and what GitHub shows."""

    records: list[Record] = field(default_factory=list)
    stale_displays: list[int] = field(default_factory=list)
    stale_cards: list[tuple[_Place, str]] = field(default_factory=list)
    stale_votes: list[int] = field(default_factory=list)
    activity: list[AppActivity] = field(default_factory=list)
    polled: dict[Bot, list[int]] = field(default_factory=lambda: defaultdict(list))
    thumbs: list[OtherThumbs] = field(default_factory=list)
    edits_read: list[Change] = field(default_factory=list)
    card_authors: dict[Bot, Account] = field(default_factory=dict)
    new_votes: int = 0
    new_voters: dict[PullRef, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(
        self,
        place: _Place,
        bots: Sequence[Bot],
        comments: Sequence[tuple[Comment, Bot | None]],
        displays: Displays,
        votes: Mapping[ReactionVote, int],
    ) -> None:
        """Compare one bot's rows with the comments, each of which comes with its owner."""
        bot, cards, others = place.bot, [], []
        unconfirmed: set[str | None] = set()
        self.polled[bot].append(place.change)
        for comment, owner in comments:
            stored = displays.get(comment.database_id, {})
            if not stored and owner != bot:
                continue
            due = list(stored)
            if not comment.lacks_edits and (not stored or _still_follows(bot, comment, stored)):
                due = displays_of(comment, None if _is_lost(comment, bot, owner, due) else bot, due)
            if reported(due) and belongs_to_another(comment, bot, bots):
                unconfirmed.update(shown.card for shown in due)
            if due or stored:
                cards.append(CardComment(comment, due, list(stored)))
                self._add_displays(place, comment, due, stored)
            else:
                others.append(comment)
        self._add_votes(place, cards, votes, unconfirmed)
        self.thumbs += other_thumbs(place.change, bot, others)

    def _add_displays(
        self, place: _Place, comment: Comment, due: list[Shown], stored: Mapping[Shown, int]
    ) -> None:
        cards = {shown.card for shown in due}
        for shown in stored.keys() - set(due):
            self.stale_displays.append(stored[shown])
            if shown.card and shown.card not in cards:
                self.stale_cards.append((place, shown.card))
        if comment.author and any(shown.watched for shown in due):
            self.card_authors[place.bot] = comment.author
        for shown in due:
            if shown in stored or place.is_after_removal(shown.at):
                continue
            about: dict[str, Any] = {**place.record_keys, "status": shown.status, "watched": True}
            if shown.card:
                self.records.append(CardRecord(key=shown.card, created_at=shown.at, **about))
            self.records.append(
                DisplayRecord(
                    card=shown.card, shown_at=shown.at, comment_id=comment.database_id, **about
                )
            )

    def _add_votes(
        self,
        place: _Place,
        comments: list[CardComment],
        stored: Mapping[ReactionVote, int],
        unconfirmed: Container[str | None],
    ) -> None:
        """Diff the votes. Those on `unconfirmed` cards are marked as reported by the bot."""
        due = reaction_votes(comments, stored)
        kept = {vote[:3] for vote in due}
        known = {vote[:4] for vote in stored}
        self.stale_votes += [pk for vote, pk in stored.items() if vote[:3] not in kept]
        for vote in due:
            if vote in stored or place.is_after_removal(vote.at):
                continue
            self.records.append(
                VoteRecord(
                    **place.record_keys,
                    card=vote.card,
                    user_id=vote.user_id,
                    user_login=vote.login,
                    is_bot=vote.is_bot,
                    verdict=vote.verdict,
                    source=VoteSource.REACTION,
                    voted_at=vote.at,
                    reported=vote.card in unconfirmed,
                )
            )
            if vote[:4] not in known:
                self.new_votes += 1
                if not vote.is_bot:
                    self.new_voters[place.ref].add(vote.user_id)

    def store(self, changes: Sequence[int]) -> None:
        for model, stale in ((Vote, self.stale_votes), (Display, self.stale_displays)):
            for pks in batched(stale, BATCH_SIZE):
                model.objects.filter(pk__in=pks).delete()
        for place, key in self.stale_cards:
            card = Card.objects.filter(change=place.change, bot=place.bot, key=key, watched=True)
            # Delete a stale card, or mark it unavailable if it has votes: GitHub may lack them.
            card.update(status=CardStatus.UNAVAILABLE)
            card.filter(votes=None).delete()
        if self.records:
            store_records(self.records)
        AppActivity.objects.filter(change__in=changes).delete()
        AppActivity.objects.bulk_create(self.activity)
        for bot, polled in self.polled.items():
            OtherThumbs.objects.filter(change__in=polled, bot=bot).delete()
        OtherThumbs.objects.bulk_create(self.thumbs)
        Change.objects.bulk_update(self.edits_read, ["edits_read"])
        for bot, author in self.card_authors.items():
            learn_account(bot, author)


def _is_lost(comment: Comment, bot: Bot, owner: Bot | None, stored: Iterable[Shown]) -> bool:
    """Whether a comment stored as this bot's belongs to another bot on the same account.

    A notice may be edited into the other bot's card, or a bot added later may match it better.
    """
    if owner is None or owner == bot:
        return False
    return not any(shown.card for shown in stored) or was_never_its_card(comment, bot, owner)


def _still_follows(bot: Bot, comment: Comment, stored: Iterable[Shown]) -> bool:
    """Whether to update a comment's displays. If the bot changed account, update only votes."""
    is_its_account = comment.author is None or is_the_bot(bot, comment.author)
    return bool(reported(stored) or (bot.marker and is_its_account))


def _stored_displays(changes: Iterable[Change | int]) -> Mapping[tuple[int, int], Displays]:
    """The displays that are in a comment, by pull request and bot."""
    rows = Display.objects.filter(change__in=list(changes), comment_id__isnull=False).order_by("pk")
    displays: dict[tuple[int, int], dict[Any, dict[Shown, int]]] = defaultdict(dict)
    for row in rows.values(
        *("pk", "change", "bot", "comment_id", "shown_at", "status", "watched", "reported_at"),
        *("card__key", "card__status"),
    ):
        status, card = row["status"], row["card__key"]
        if status != DisplayStatus.OK and row["card__status"] == CardStatus.OK:
            card = None  # A notice may name the ok card that it replaced. That card is not showing.
        elif row["card__status"] == CardStatus.UNAVAILABLE and not row["watched"]:
            status = DisplayStatus.UNAVAILABLE if status == DisplayStatus.OK else status
        shown = Shown(row["shown_at"], status, card, row["watched"], row["reported_at"])
        displays[row["change"], row["bot"]].setdefault(row["comment_id"], {})[shown] = row["pk"]
    return displays


def _stored_votes(changes: Iterable[int]) -> Mapping[tuple[int, int], Mapping[ReactionVote, int]]:
    """The votes by reaction, with their primary keys, by pull request and bot."""
    rows = Vote.objects.filter(card__change__in=changes, source=VoteSource.REACTION)
    columns = ("card__key", "user_id", "voted_at", "verdict", "user_login", "is_bot")
    votes: dict[tuple[int, int], dict[ReactionVote, int]] = defaultdict(dict)
    for pk, change, bot, *vote in rows.values_list("pk", "card__change", "card__bot", *columns):
        votes[change, bot][ReactionVote(*vote)] = pk
    return votes
