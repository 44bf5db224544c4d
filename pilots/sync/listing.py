"""Finds the pull requests that have changed, and marks each as owed a read."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel

from graft.github.errors import TooHeavy, Unreadable
from graft.github.paging import blame
from graft.github.pulls import Listed, changed_pulls
from pilots.models import Installation, Repository
from pilots.records.changes import UnreadChangeRecord
from pilots.records.store import store_records
from pilots.sync.run import Run

FIRST_SYNC_REACH = timedelta(days=90)
OVERLAP = timedelta(hours=1)
"""Each listing goes over the end of the last, for clocks that differ and replicas that lag."""
SAME_MOMENT = timedelta(seconds=2)
"""GitHub's times are whole seconds, so a read this soon after a change may have missed another."""

logger = logging.getLogger(__name__)


class _Listing(BaseModel):
    """What `Repository.listing` holds."""

    since: datetime
    began_at: datetime | None = None
    cursor: str | None = None


def list_changes(run: Run) -> None:
    """List each repository up to the start of the run. One that fails spares the rest."""
    repositories = run.team.repositories.active()
    for repository in repositories.exclude(pk__in=run.state.unlisted):
        try:
            # An interrupted listing is finished first, and leaves the time since for a second.
            while repository.listing or not _listed_since(repository, run.state.started_at):
                _list_once(run, repository)
        except (TooHeavy, Unreadable) as error:
            run.state.unlisted[repository.pk] = str(blame(run.client, error))
            logger.warning("repository %d was not listed: %s", repository.pk, error)
            # The cursor may be what GitHub objects to.
            _save(repository, _Listing(since=_listing_of(repository).since))
    run.counts.repositories = repositories.count() - len(run.state.unlisted)


@transaction.atomic
def go_back_to(team: Installation, since: datetime) -> None:
    """Have the next sync read all that has changed since then, even what it has read before."""
    for repository in team.repositories.active():
        has_begun = repository.listing or repository.synced_through
        usual = _listing_of(repository).since if has_begun else since
        _save(repository, _Listing(since=min(since, usual)))
        repository.changes.filter(updated_at__gte=since).update(updated_at=None)


def _listed_since(repository: Repository, moment: datetime) -> bool:
    return repository.synced_through is not None and repository.synced_through >= moment


def _listing_of(repository: Repository) -> _Listing:
    if repository.listing:
        return _Listing.model_validate(repository.listing)
    if repository.synced_through:
        return _Listing(since=repository.synced_through - OVERLAP)
    return _Listing(since=timezone.now() - FIRST_SYNC_REACH)


def _list_once(run: Run, repository: Repository) -> None:
    listing = _listing_of(repository)
    listing.began_at = listing.began_at or max(timezone.now(), run.state.started_at)
    pages = changed_pulls(
        run.client, repository.pk, repository.full_name, listing.since, listing.cursor
    )
    for page in pages:
        listing.cursor = page.next_cursor
        with transaction.atomic():
            _mark_owed(repository, page.pulls)
            if not listing.cursor:
                repository.synced_through = listing.began_at
            _save(repository, listing if listing.cursor else None)
        run.counts.skipped += page.unreadable
        run.pause_if_due()


def _mark_owed(repository: Repository, pulls: Sequence[Listed]) -> None:
    stored = repository.changes.filter(number__in=[pull.number for pull in pulls])
    seen = {
        number: updated_at
        for number, updated_at, read_at in stored.values_list("number", "updated_at", "read_at")
        if updated_at and read_at and read_at >= updated_at + SAME_MOMENT
    }
    now = timezone.now()
    store_records(
        UnreadChangeRecord(
            repository=repository.pk,
            number=pull.number,
            seen_at=pull.created_at,
            opened_at=pull.created_at,
            read_due_at=now,
        )
        for pull in pulls
        if pull.number not in seen or pull.updated_at > seen[pull.number]
    )


def _save(repository: Repository, listing: _Listing | None) -> None:
    repository.listing = listing.model_dump(mode="json") if listing else {}
    Repository.objects.filter(pk=repository.pk).update(
        listing=repository.listing, synced_through=repository.synced_through
    )
