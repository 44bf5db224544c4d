"""Select the bots that can own review threads, and find threads last read with other bots."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

from django.conf import settings
from django.db.models import F, Q

from pilots.card_presets import app_login
from pilots.models import Bot, Installation

READ_SINCE_POLL = Q(thread_poll__polled_at__lt=F("read_at"))
"""Matches pull requests that were read again, and so may have changed, after their threads."""


def thread_owners(team: Installation) -> list[Bot]:
    """The team's bots that have an account. A team with none does not have its threads read.

    Removed bots are included, so that their findings keep their owner and stay up to date. A
    current bot replaces a removed one that has the same account and marker.
    """
    bots = sorted(team.bots.exclude(login=""), key=lambda bot: (not bot.removed_at, bot.pk))
    return list({(app_login(bot.login), bot.marker.casefold()): bot for bot in bots}.values())


def digest_of(owners: Iterable[Bot]) -> str:
    """A digest of the settings that decide who owns a thread. Names and prices are left out."""
    bots = sorted((bot.pk, bot.login.lower(), bot.marker) for bot in owners)
    return sha256(repr((bots, sorted(settings.GRAFT_AGENT_LOGINS))).encode()).hexdigest()[:32]


def threads_unread(owners: Sequence[Bot]) -> Q:
    """Match pull requests whose threads were not read with these bots, or are stale and merged.

    An open one with stale threads does not match, because its findings count in no rate.
    """
    is_behind = READ_SINCE_POLL & Q(merged_at__isnull=False)
    return ~Q(thread_poll__bots_digest=digest_of(owners)) | is_behind
