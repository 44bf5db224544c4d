"""A team's card source: which account is the bot, and which of its words are cards."""

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.github.values import Account
from pilots.jobs.queue import start_job
from pilots.lib.database import Choice
from pilots.lib.errors import UsageError
from pilots.lib.wording import counted
from pilots.models import Card, CardSource, Change, Display, Installation, Vote
from pilots.models.cards import DisplayStatus
from pilots.records.store import store_records
from pilots.records.teams import CardSourceRecord
from pilots.sync.read_queue import queue_reads

_GRAPHQL_SPELLINGS = {"copilot": "copilot-pull-request-reviewer"}


class EarlierCards(Choice):
    """What becomes of the watched cards when the source names another account."""

    KEEP = "keep", "Keep them: it is the same bot"
    DELETE = "delete", "Delete them for good: it is another bot"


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


def cards_in_doubt(team: Installation, login: str) -> str:
    """In words, the watched cards that may be another account's than this. Empty if none are."""
    source = CardSource.objects.filter(installation=team).first()
    if source and source.applied:
        earlier = source.applied[0]
    else:
        # Cards that come in one import with their source are that source's.
        earlier = source.login if source and not team.synced_at else ""
    cards = _watched_cards(team)
    if earlier.casefold() == login.casefold() or not (count := cards.count()):
        return ""
    votes = counted(Vote.objects.filter(card__in=cards).count(), "vote")
    return f"{counted(count, 'card')} and {votes} from {earlier or 'a bot watched earlier'}"


@transaction.atomic
def set_source(team: Installation, record: CardSourceRecord, earlier: EarlierCards | None) -> None:
    """Store the source and put it to use. A change of account must say what becomes of cards."""
    in_doubt = cards_in_doubt(team, record.login)
    if in_doubt and earlier is None:
        raise UsageError(f"this team has {in_doubt}: choose what becomes of them")
    store_records([record])
    _apply(team, CardSource.objects.get(installation=team))
    if in_doubt and earlier == EarlierCards.DELETE:
        changes = Change.objects.filter(repository__installation=team)
        # A poll under way would store them again, unless it found that it had been overtaken.
        changes.update(polled_at=timezone.now())
        Display.objects.filter(change__in=changes, watched=True).delete()
        _watched_cards(team).delete()


def apply_source(team: Installation) -> CardSource | None:
    """The team's source, which is put to use if it has been imported since the last time."""
    source = CardSource.objects.filter(installation=team).first()
    if source and source.applied != _settings(source):
        if in_doubt := cards_in_doubt(team, source.login):
            raise UsageError(
                f"the card source names {source.login}, but the team has {in_doubt}: save the bot "
                "on the team's page in the console, and choose what becomes of them"
            )
        _apply(team, source)
    return source


@transaction.atomic
def _apply(team: Installation, source: CardSource) -> None:
    """If it is new or edited, every pull request is to be read again."""
    if source.applied == _settings(source):
        return
    if source.applied[:1] != [source.login]:
        source.account_id = None
    source.applied = _settings(source)
    changes = Change.objects.filter(repository__in=team.repositories.active())
    if settings.GITHUB_APP_ID and not team.made_up and queue_reads(changes):
        start_job("read", team.pk)
    CardSource.objects.filter(pk=source.pk).update(
        account_id=source.account_id, applied=source.applied
    )


def _watched_cards(team: Installation) -> QuerySet[Card]:
    return Card.objects.filter(change__repository__installation=team, watched=True)


def _settings(source: CardSource) -> list[Any]:
    return [source.login, source.marker, source.pending_markers, source.unavailable_markers]


def _is_named(source: CardSource, account: Account) -> bool:
    """`name[bot]` is only ever an App. A bare name may be an App or a user."""
    wanted, login = source.login.strip().removeprefix("@").lower(), account.login.lower()
    return login in (wanted, f"{_GRAPHQL_SPELLINGS.get(wanted, wanted)}[bot]")
