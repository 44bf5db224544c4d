"""Create, look up and revoke API tokens."""

import hashlib
import secrets
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from graft.models import Token, TokenScope
from pilots.bots import find_bot
from pilots.events.intake import lock_team
from pilots.lib.errors import UsageError
from pilots.models import Bot, Installation
from pilots.models.bots import UNNAMED

# Update `last_used_at` only this often, or every read would be a write.
NOTE_USE_EVERY = timedelta(hours=1)


class NewToken(NamedTuple):
    token: Token
    secret: str
    """Show it once: only its hash is stored."""


def create_token(
    name: str,
    scope: TokenScope,
    team: Installation | None = None,
    bot: str | None = None,
    form_key: UUID | None = None,
) -> NewToken:
    """Make a token. One for ingest belongs to `bot`, or else to the team's only bot."""
    if bot is not None and scope != TokenScope.INGEST:
        raise UsageError("only an ingest token belongs to a bot")
    if team is None and scope == TokenScope.INGEST:
        raise UsageError("an ingest token must be tied to one installation")
    if team and team.is_being_purged:
        raise UsageError(f"installation {team.pk} is being purged")
    owner = None
    if team and scope == TokenScope.INGEST and (bot is not None or team.bots.exists()):
        owner = find_bot(team, bot)
    secret = f"graft_{secrets.token_hex(32)}"
    token = Token.objects.create(
        name=name,
        scope=scope,
        installation=team,
        bot=owner,
        prefix=secret[:12],
        digest=_digest(secret),
        form_key=form_key,
    )
    return NewToken(token, secret)


@transaction.atomic
def bot_of(token: Token) -> Bot:
    """The bot of an ingest token. One made before its team had a bot is tied to it now."""
    if token.bot is None:
        assert token.installation_id, "the database holds every ingest token to a team"
        team = lock_team(token.installation_id)
        if not team.bots.exists():
            Bot.objects.get_or_create(installation=team, name=UNNAMED)
        token.bot = find_bot(team, None)
        token.save(update_fields=["bot"])
    return token.bot


def revoke_tokens(tokens: QuerySet[Token]) -> int:
    """Revoke these tokens, and return how many were still valid."""
    return tokens.filter(revoked_at=None).update(revoked_at=timezone.now())


def recognise_token(secret: str) -> Token | None:
    """Look up a valid token. A team's tokens stop working when its purge begins."""
    leaving = Installation.objects.being_purged()
    in_force = Token.objects.filter(revoked_at=None).exclude(installation__in=leaving)
    try:
        token = in_force.select_related("bot").get(digest=_digest(secret))
    except Token.DoesNotExist:
        return None
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - NOTE_USE_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


def _digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
