"""Which of a team's bots own review threads, and whether stored threads were read with them."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from django.conf import settings
from django.db.models import F, Q

from pilots.card_presets import app_login
from pilots.models import Bot, Installation

READ_SINCE_POLL = Q(thread_poll__polled_at__lt=F("read_at"))
"""Matches pull requests that were read again, and so may have changed, after their threads."""


def thread_owners(team: Installation) -> list[Bot]:
    """The team's bots that have an account. With none, its threads are not read.

    A removed bot is among them, so that its findings keep their owner and their outcomes are
    followed. It gives way to a later bot with the same account and marker.
    """
    bots = sorted(team.bots.exclude(login=""), key=lambda bot: (not bot.removed_at, bot.pk))
    return list({(app_login(bot.login), bot.marker.casefold()): bot for bot in bots}.values())


def digest_of(owners: Iterable[Bot]) -> str:
    """A digest of all that decides whose a thread is. A bot's name and price are no part of it."""
    bots = sorted((bot.pk, bot.login.lower(), bot.marker) for bot in owners)
    return sha256(repr((bots, sorted(settings.GRAFT_AGENT_LOGINS))).encode()).hexdigest()[:32]


def threads_unread(owners: Sequence[Bot]) -> Q:
    """Matches pull requests whose threads were not read with these bots, or not since a merge.

    An open one that has only changed does not match: its findings are in no rate.
    """
    is_behind = READ_SINCE_POLL & Q(merged_at__isnull=False)
    return ~Q(thread_poll__bots_digest=digest_of(owners)) | is_behind
