"""Find the display that a comment showed at a given time. Events import this: keep it light."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from pilots.models.cards import DisplayStatus


class Shown(NamedTuple):
    at: datetime
    status: str
    card: str | None
    """The card's key."""
    watched: bool
    reported_at: datetime | None = None


def showing_at(displays: Iterable[Shown], moment: datetime | None = None) -> Shown | None:
    """The display in effect at `moment`, or else the latest. Pass them in the order stored.

    Of two with the same time, a pending one came first, and otherwise the one stored first.
    """
    # Compare whole seconds: GitHub's reaction times have no fraction, but a bot's may.
    begun = [d for d in displays if moment is None or d.at.replace(microsecond=0) <= moment]
    return max(begun[::-1], key=lambda d: (d.at, d.status != DisplayStatus.PENDING), default=None)


def takes_votes(shown: Shown | None) -> bool:
    return shown is not None and shown.status == DisplayStatus.OK and shown.card is not None


def reported(displays: Iterable[Shown]) -> list[Shown]:
    """The displays that the bot reported itself. They usually override those read from GitHub."""
    return [shown for shown in displays if not shown.watched]
