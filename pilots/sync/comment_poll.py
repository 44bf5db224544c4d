"""Poll the comments of pull requests, and store the cards and votes that they hold."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from pilots.github.comments import Comment, Conversation, read_conversations
from pilots.github.errors import Unreadable
from pilots.github.pulls import PullRef
from pilots.lib.database import batched
from pilots.models import Card, CardSource, Change, Display, Vote
from pilots.models.cards import CardStatus, DisplayStatus, VoteSource
from pilots.records.base import Record
from pilots.records.cards import CardRecord, DisplayRecord, VoteRecord
from pilots.records.store import BATCH_SIZE, store_records
from pilots.sync.card_history import displays_of, is_worth_reading
from pilots.sync.read_queue import locked
from pilots.sync.run import Batch, Run
from pilots.sync.showing import Shown
from pilots.sync.sources import apply_source, learn_account
from pilots.sync.votes import CardComment, ReactionVote, reaction_votes

Displays = Mapping[int, Mapping[int, Mapping[Shown, int]]]
"""Stored displays: pull request's primary key -> comment id -> display -> its primary key."""


class Poll(NamedTuple):
    threads: dict[PullRef, Conversation | Unreadable]
    """Omits the pull requests whose comments cannot hold a card."""
    new_voters: Mapping[PullRef, set[int]]
    """The people who cast a vote that was not stored before."""


def poll_comments(run: Run, batch: Batch) -> Poll:
    """Make stored cards and votes match GitHub. A pull request read only in part is left alone."""
    source = apply_source(run.team)
    began_at = timezone.now()
    known = _stored_displays(batch.values())

    def wanted(ref: PullRef, comment: Comment) -> bool:
        stored = known[batch[ref].pk].get(comment.database_id, ())
        return is_worth_reading(comment, source, list(stored))

    refs = [ref for ref, change in batch.items() if source or known[change.pk]]
    answers = read_conversations(run.client, refs, wanted)
    whole = {
        batch[ref].pk: ref for ref, found in answers.items() if isinstance(found, Conversation)
    }
    edits = _Edits(source)
    if whole:
        with transaction.atomic():
            current = _claim(whole, began_at)
            displays, votes = _stored_displays(current), _stored_votes(current)
            for pk in current:
                conversation = answers[whole[pk]]
                assert isinstance(conversation, Conversation)
                edits.add(whole[pk], pk, conversation, displays[pk], votes[pk])
            edits.store()
    run.counts.polled += len(whole)
    run.counts.votes += edits.new_votes
    return Poll(answers, edits.new_voters)


def _claim(changes: Iterable[int], began_at: datetime) -> list[int]:
    """Lock the pull requests and return them, except those that a later poll has stored."""
    later = Q(polled_at__gt=began_at, polled_at__lte=timezone.now())
    rows = locked(Change.objects.filter(~later, pk__in=changes))
    current = list(rows.values_list("pk", flat=True))
    Change.objects.filter(pk__in=current).update(polled_at=began_at)
    return current


@dataclass
class _Edits:
    """The differences between what is stored and what GitHub shows."""

    source: CardSource | None
    records: list[Record] = field(default_factory=list)
    stale_displays: list[int] = field(default_factory=list)
    stale_cards: list[tuple[int, str]] = field(default_factory=list)
    stale_votes: list[int] = field(default_factory=list)
    cards: list[Comment] = field(default_factory=list)
    new_votes: int = 0
    new_voters: dict[PullRef, set[int]] = field(default_factory=lambda: defaultdict(set))

    def add(
        self,
        ref: PullRef,
        change: int,
        conversation: Conversation,
        displays: Mapping[int, Mapping[Shown, int]],
        votes: Mapping[ReactionVote, int],
    ) -> None:
        comments = []
        for comment in conversation.comments:
            stored = displays.get(comment.database_id, {})
            due = displays_of(comment, self.source, list(stored))
            comments.append(CardComment(comment, due, list(stored)))
            self._add_displays(ref, change, comment, due, stored)
        self._add_votes(ref, comments, votes)

    def _add_displays(
        self,
        ref: PullRef,
        change: int,
        comment: Comment,
        due: list[Shown],
        stored: Mapping[Shown, int],
    ) -> None:
        cards = {shown.card for shown in due}
        for shown in stored.keys() - set(due):
            self.stale_displays.append(stored[shown])
            if shown.card and shown.card not in cards:
                self.stale_cards.append((change, shown.card))
        if any(shown.watched for shown in due):
            self.cards.append(comment)
        for shown in due:
            if shown in stored:
                continue
            about: dict[str, Any] = {**_named(ref), "status": shown.status, "watched": True}
            if shown.card:
                self.records.append(CardRecord(key=shown.card, created_at=shown.at, **about))
            self.records.append(
                DisplayRecord(
                    card=shown.card, shown_at=shown.at, comment_id=comment.database_id, **about
                )
            )

    def _add_votes(
        self, ref: PullRef, comments: list[CardComment], stored: Mapping[ReactionVote, int]
    ) -> None:
        due = reaction_votes(comments, stored)
        kept = {vote[:3] for vote in due}
        known = {vote[:4] for vote in stored}
        self.stale_votes += [pk for vote, pk in stored.items() if vote[:3] not in kept]
        for vote in due:
            if vote in stored:
                continue
            self.records.append(
                VoteRecord(
                    **_named(ref),
                    card=vote.card,
                    user_id=vote.user_id,
                    user_login=vote.login,
                    is_bot=vote.is_bot,
                    verdict=vote.verdict,
                    source=VoteSource.REACTION,
                    voted_at=vote.at,
                )
            )
            if vote[:4] not in known:
                self.new_votes += 1
                if not vote.is_bot:
                    self.new_voters[ref].add(vote.user_id)

    def store(self) -> None:
        for model, stale in ((Vote, self.stale_votes), (Display, self.stale_displays)):
            for pks in batched(stale, BATCH_SIZE):
                model.objects.filter(pk__in=pks).delete()
        for change, key in self.stale_cards:
            card = Card.objects.filter(change=change, key=key, watched=True)
            # A card with votes is only marked unavailable: GitHub may no longer have the votes.
            card.update(status=CardStatus.UNAVAILABLE)
            card.filter(votes=None).delete()
        if self.records:
            store_records(self.records)
        if self.source:
            learn_account(self.source, (comment.author for comment in self.cards))


def _named(ref: PullRef) -> dict[str, Any]:
    return {"repository": ref.repository_id, "number": ref.number}


def _stored_displays(changes: Iterable[Change | int]) -> Displays:
    rows = (
        Display.objects.filter(change__in=list(changes), comment_id__isnull=False)
        .order_by("pk")
        .values_list(
            "pk",
            "change",
            "comment_id",
            "shown_at",
            "status",
            "watched",
            "card__key",
            "card__status",
        )
    )
    displays: dict[int, dict[Any, dict[Shown, int]]] = defaultdict(dict)
    for pk, change, comment, at, status, watched, card, card_status in rows:
        # A notice may name the ok card that it replaced. That card is no longer showing.
        hidden = status != DisplayStatus.OK and card_status == CardStatus.OK
        shown = Shown(at, status, None if hidden else card, watched)
        displays[change].setdefault(comment, {})[shown] = pk
    return displays


def _stored_votes(changes: Iterable[int]) -> Mapping[int, Mapping[ReactionVote, int]]:
    rows = Vote.objects.filter(card__change__in=changes, source=VoteSource.REACTION).values_list(
        "pk", "card__change", "card__key", "user_id", "voted_at", "verdict", "user_login", "is_bot"
    )
    votes: dict[int, dict[ReactionVote, int]] = defaultdict(dict)
    for row in rows:
        votes[row[1]][ReactionVote(*row[2:])] = row[0]
    return votes
