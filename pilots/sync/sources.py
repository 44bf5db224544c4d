"""A team's card source: which account is the bot, and which of its words are cards."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from graft.github.values import Account
from pilots.jobs.queue import start_job
from pilots.models import CardSource, Change, Installation
from pilots.models.evidence import DisplayStatus
from pilots.sync.news import locked

_GRAPHQL_SPELLINGS = {"copilot": "copilot-pull-request-reviewer"}


def is_the_bot(source: CardSource, account: Account | None) -> bool:
    """By id once that is known, since a login can change, and then pass to someone else."""
    if account is None:
        return False
    return account.id == source.account_id if source.account_id else _is_named(source, account)


def status_of(source: CardSource, text: str) -> DisplayStatus | None:
    """What the bot's text shows, or None if it holds no marker."""
    text = text.casefold()
    for status, markers in (
        (DisplayStatus.PENDING, source.pending_markers),
        (DisplayStatus.UNAVAILABLE, source.unavailable_markers),
        (DisplayStatus.OK, [source.marker]),
    ):
        if any(marker.strip() and marker.casefold() in text for marker in markers):
            return status
    return None


def learn_account(source: CardSource, authors: Iterable[Account | None]) -> None:
    """Note the bot's id from the authors of its cards, and its new login after a rename."""
    bot = next((author for author in authors if author and is_the_bot(source, author)), None)
    if bot is None:
        return
    unedited = CardSource.objects.filter(pk=source.pk, login=source.login, applied=source.applied)
    if source.account_id is None:
        unedited.update(account_id=bot.id)
    elif not _is_named(source, bot):
        unedited.update(login=bot.login, applied=[bot.login, *source.applied[1:]])


def apply_source(team: Installation) -> CardSource | None:
    """The team's source. If it is new or edited, every pull request is to be read again."""
    source = CardSource.objects.filter(installation=team).first()
    if source is None or source.applied == _settings(source):
        return source
    if source.applied[:1] != [source.login]:
        source.account_id = None
    source.applied = _settings(source)
    changes = Change.objects.filter(repository__in=team.repositories.active())
    with transaction.atomic():
        if list(locked(changes).values_list("pk")):
            changes.update(read_due_at=timezone.now())
            start_job("read", team.pk)
        CardSource.objects.filter(pk=source.pk).update(
            account_id=source.account_id, applied=source.applied
        )
    return source


def _settings(source: CardSource) -> list[Any]:
    return [source.login, source.marker, source.pending_markers, source.unavailable_markers]


def _is_named(source: CardSource, account: Account) -> bool:
    """`name[bot]` is only ever an App. A bare name may be an App or a user."""
    wanted, login = source.login.strip().removeprefix("@").lower(), account.login.lower()
    return login in (wanted, f"{_GRAPHQL_SPELLINGS.get(wanted, wanted)}[bot]")
