"""How far back a sync must go, and how far it has got. Pages import this: keep the client out."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from pilots.lib.registries import load_registrations
from pilots.lib.window import midnight
from pilots.models import Bot, Display, Installation, Repository

OVERLAP = timedelta(hours=1)
"""How far a listing overlaps the previous one, to allow for clock skew and replica lag."""

_needs: list[Callable[[Installation], date | None]] = []
register = _needs.append


def required_reach(team: Installation) -> datetime | None:
    """The earliest time that any app needs synced. Apps register this in a `sync_reach` module."""
    load_registrations("sync_reach")
    return min((midnight(day) for need in _needs if (day := need(team))), default=None)


def listed_until(repository: Repository) -> datetime | None:
    """The time up to which a repository's changes are listed. Rewinding the sync lowers it."""
    through, since = repository.synced_through, repository.listing.get("since")
    if through and since and (start := datetime.fromisoformat(since)) < through - OVERLAP:
        return start
    return through


def can_have_reactions() -> Q:
    """The pull requests that a sweep covers: their bot is watched, or has reported a comment.

    A removed bot counts until the pull request has been polled once since the removal.
    """
    reported = Display.objects.filter(watched=False, comment_id__isnull=False)
    watched = Q(repository__installation__in=Bot.objects.watched().values("installation"))
    removed_since = Bot.objects.exclude(login="").filter(
        installation=OuterRef("repository__installation"),
        removed_at__gt=Coalesce(OuterRef("polled_at"), OuterRef("opened_at"), OuterRef("seen_at")),
    )
    return watched | Q(Exists(reported.filter(change=OuterRef("pk")))) | Q(Exists(removed_since))
