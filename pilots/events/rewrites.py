"""Refuse events that would rewrite what is stored, and so could erase a vote."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from pilots.events.schema import BadEvent, CardEvent, DisplayEvent, Event, VoteEvent
from pilots.models import Bot, Card, Display, Vote
from pilots.models.cards import CardStatus, Thumb, VoteSource
from pilots.records.base import Key, Ref
from pilots.records.cards import CardRecord
from pilots.sync.card_showing import Shown, reported, showing_at, takes_votes

Cards = dict[Ref, Card | CardEvent]


class Rewrite(BadEvent):
    """An event that contradicts a stored row, or an earlier event in its batch."""


def check_cards(events: Sequence[Event], pulls: Mapping[int, Key], bot: Bot) -> Cards:
    """Refuse unknown, watched or altered cards, and return all the pull requests' cards.

    If a status could change, a bot could drop a card's 👎 votes by calling it unavailable.
    """
    cards: Cards = {
        Ref(CardRecord, (*pulls[card.change_id], bot.name, card.key)): card
        for card in Card.objects.filter(change__in=pulls, bot=bot)
    }
    for index, event in enumerate(events):
        if isinstance(event, CardEvent):
            first = cards.setdefault(event.defines(), event)
            if (first.status, first.created_at) != (event.status, event.created_at):
                raise Rewrite(
                    index, "a card's status and created_at cannot change: send one with a new key"
                )
    for index, event in enumerate(events):
        for ref in (event.defines(), *event.needs()):
            if ref is None or ref.kind is not CardRecord:
                continue
            if ref not in cards:
                raise BadEvent(index, f"unknown {ref}")
            if cards[ref].watched:
                raise Rewrite(index, f"{ref} was read from GitHub, and takes no events")
    return cards


def check_votes(events: Sequence[Event], pulls: Mapping[int, Key], bot: Bot) -> None:
    """Refuse a change to a stored vote, which would alter the report of a past window."""
    votes = {index: event for index, event in enumerate(events) if isinstance(event, VoteEvent)}
    if not votes:
        return
    stored = Vote.objects.filter(
        card__change__in=pulls,
        card__bot=bot,
        source=VoteSource.BUTTON,
        voted_at__in={vote.voted_at for vote in votes.values()},
    ).values_list(
        "card__change", "card__key", "user_id", "voted_at", "verdict", "user_login", "is_bot"
    )
    said = {(*pulls[row[0]], *row[1:4]): row[4:] for row in stored}
    for index, vote in votes.items():
        identity = (vote.repository, vote.number, vote.card, vote.user_id, vote.voted_at)
        says = (vote.verdict.value, vote.user_login, bool(vote.is_bot))
        if said.setdefault(identity, says) != says:
            raise Rewrite(index, "a vote cannot change: send one with a later voted_at")


def check_displays(
    events: Sequence[Event], pulls: Mapping[int, Key], bot: Bot, cards: Cards
) -> None:
    """Refuse a backdated display that would erase a stored reaction.

    A poll gives each reaction to the card showing at its time. A notice takes no votes, and a
    person has only one vote on a card.
    """
    added: dict[Key, dict[Shown, int]] = defaultdict(dict)
    for index, event in enumerate(events):
        if isinstance(event, DisplayEvent) and event.comment_id:
            shown = Shown(event.shown_at, event.status, event.card, watched=False)
            added[*event.change.key, event.comment_id][shown] = index
    if not added:
        return

    before: dict[Key, list[Shown]] = defaultdict(list)
    comments_of_card = defaultdict(set)
    stored = Display.objects.filter(
        change__in=pulls, bot=bot, comment_id__in={key[-1] for key in added}
    )
    for change, comment, at, status, key, watched in stored.order_by("pk").values_list(
        "change", "comment_id", "shown_at", "status", "card__key", "watched"
    ):
        before[*pulls[change], comment].append(Shown(at, status, key, watched))
        comments_of_card[change, key].add((*pulls[change], comment))

    def ok_card(pull: Key, shown: Shown | None) -> str | None:
        if shown is None or not takes_votes(shown):
            return None
        card = cards[Ref(CardRecord, (*pull, bot.name, shown.card))]
        return card.key if card.status == CardStatus.OK else None

    reactions = Vote.objects.filter(
        card__change__in=pulls, card__bot=bot, source=VoteSource.REACTION
    ).values_list("card__change", "card__key", "user_id", "verdict", "voted_at")
    came_from: dict[Key, dict[str, bool]] = defaultdict(dict)
    moved_by: dict[Key, int] = {}
    for change, key, user, verdict, at in reactions:
        card: str | None = key
        for place in comments_of_card[change, key] & added.keys():
            old, new = before[place], added[place]
            was = ok_card(pulls[change], showing_at(reported(old) or old, at))
            now = showing_at(dict.fromkeys([*reported(old), *new]), at)
            index = new[now] if now in new else min(new.values())
            if was and not (card := ok_card(pulls[change], now)):
                fault = f"it would leave the reaction of {at:%Y-%m-%dT%H:%M:%SZ} with no card"
                raise Rewrite(index, fault)
            if card != key:
                moved_by[change, user, card] = index
        has_down = came_from[change, user, card]
        has_down[key] = has_down.get(key, False) or verdict == Thumb.DOWN
    for vote, index in moved_by.items():
        if len(came_from[vote]) > 1 and any(came_from[vote].values()):
            raise Rewrite(index, "it would merge a 👎 with the same person's vote on another card")
