"""Check a batch of events, and store all of it or none."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F, Min, QuerySet
from django.utils import timezone

from pilots.events.rewrites import check_cards, check_displays, check_votes
from pilots.events.schema import BadEvent, DisplayEvent, Event
from pilots.lib.errors import Aborted
from pilots.models import Bot, Change, Display, Installation
from pilots.records.bots import BotPart
from pilots.records.store import find_rows, store_records
from pilots.sync.read_queue import request_reads


def lock_team(installation_id: int) -> Installation:
    """Lock an enrolled team against another batch or a purge, until the transaction ends."""
    enrolled = Installation.objects.enrolled().select_for_update(no_key=True)
    if (team := enrolled.filter(pk=installation_id).first()) is None:
        raise Aborted(f"installation {installation_id} is not enrolled, or is being purged")
    return team


@transaction.atomic
def take_events(bot: Bot, events: Sequence[Event]) -> int:
    """Store the batch atomically. Return how many of its pull requests are still unread."""
    team = lock_team(bot.installation_id)
    _check_repositories(team, events)
    _check_bot(team, bot, events)
    if not team.first_event_at:
        Installation.objects.filter(pk=team.pk).update(first_event_at=timezone.now())

    pulls = {event.change for event in events}
    stored = {pk: ref.key for ref, pk in find_rows(pulls).items()}
    cards = check_cards(events, stored, bot)
    check_votes(events, stored, bot)
    check_displays(events, stored, bot, cards)

    read = Change.objects.filter(pk__in=stored).exclude(author_id=None).values_list("pk", flat=True)
    if unread := {ref.key for ref in pulls} - {stored[pk] for pk in read}:
        request_reads(team.pk, unread)
    now = timezone.now()
    for event in events:
        if isinstance(event, DisplayEvent):
            event.reported_at = now
    store_records(events)
    if any(isinstance(event, DisplayEvent) and event.comment_id for event in events):
        _expire_polls(Display.objects.filter(change__in=stored, reported_at=now))
    return len(unread)


def _expire_polls(new: QuerySet[Display]) -> None:
    """Move `polled_at` back to newly reported displays, whose comments earlier polls skipped."""
    late = new.filter(comment_id__isnull=False, shown_at__lt=F("change__polled_at"))
    for change, first in late.values_list("change").annotate(first=Min("shown_at")):
        Change.objects.filter(pk=change).update(polled_at=first)


def _check_bot(team: Installation, bot: Bot, events: Sequence[Event]) -> None:
    """Refuse another bot's events, and put the sender's name on those that have none."""
    if bot.removed_at:
        raise Aborted(f"the bot {bot} has been removed from installation {team.pk}")
    for index, event in enumerate(events):
        if not isinstance(event, BotPart):
            continue
        if event.bot not in (None, bot.name):
            names = ", ".join(team.bots.values_list("name", flat=True))
            raise BadEvent(
                index,
                f"this token sends the events of {bot}, not of {event.bot}: "
                f"installation {team.pk} has the bots {names}",
            )
        event.bot = bot.name


def _check_repositories(team: Installation, events: Sequence[Event]) -> None:
    named = team.repositories.filter(pk__in={event.repository for event in events})
    owned = set(named.values_list("pk", flat=True))
    for index, event in enumerate(events):
        if event.repository not in owned:
            raise BadEvent(index, f"installation {team.pk} has no repository {event.repository}")
