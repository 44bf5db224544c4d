"""Finds the pull requests that have changed, and marks each as owed a read."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Min
from django.utils import timezone
from pydantic import BaseModel, Field

from pilots.github.errors import TooHeavy, Unreadable
from pilots.github.paging import blame
from pilots.github.pulls import Listed, changed_pulls
from pilots.lib.window import midnight
from pilots.models import Change, Installation, Repository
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
    """What `Repository.listing` holds. All but the first are set only while one is under way."""

    horizon: datetime = Field(default_factory=lambda: timezone.now() - FIRST_SYNC_REACH)
    """A pull request that last changed before this is not read."""
    since: datetime | None = None
    began_at: datetime | None = None
    cursor: str | None = None


def list_changes(run: Run) -> None:
    """List each repository up to the start of the run. One that fails spares the rest."""
    repositories = run.team.repositories.active()
    needed_from = _start_of_pilots(run.team)
    for repository in repositories.exclude(pk__in=run.state.unlisted):
        while needed_from and needed_from < _Listing.model_validate(repository.listing).horizon:
            _restart(repository, _Listing(horizon=needed_from, since=needed_from))
        try:
            # An interrupted listing is finished first, and leaves the time since for a second.
            while not _is_listed(repository, run.state.started_at):
                _list_once(run, repository)
        except (TooHeavy, Unreadable) as error:
            run.state.unlisted[repository.pk] = str(blame(run.client, error))
            logger.warning("repository %d was not listed: %s", repository.pk, error)
            # The cursor may be what GitHub objects to.
            listing = _Listing.model_validate(repository.listing)
            _restart(repository, _Listing(horizon=listing.horizon, since=listing.since))
    run.counts.repositories = repositories.count() - len(run.state.unlisted)


@transaction.atomic
def go_back_to(team: Installation, since: datetime) -> None:
    """Have the next sync read all that has changed since then, even what it has read before."""
    for repository in team.repositories.active().select_for_update(no_key=True).order_by("pk"):
        listing = _Listing.model_validate(repository.listing or {"horizon": since})
        start = min(since, _usual_start(repository, listing))
        _save(repository, _Listing(horizon=min(since, listing.horizon), since=start))
        repository.changes.filter(updated_at__gte=since).update(updated_at=None)


def _start_of_pilots(team: Installation) -> datetime | None:
    """A pilot is judged on its whole window, so no listing may stop short of that."""
    first = Installation.objects.filter(pk=team.pk).aggregate(day=Min("pilots__since"))["day"]
    return midnight(first) if first else None


def _is_listed(repository: Repository, up_to: datetime) -> bool:
    through = repository.synced_through
    return through is not None and through >= up_to and "since" not in repository.listing


def _usual_start(repository: Repository, listing: _Listing) -> datetime:
    through = repository.synced_through
    return listing.since or (through - OVERLAP if through else listing.horizon)


def _list_once(run: Run, repository: Repository) -> None:
    listing = _Listing.model_validate(repository.listing)
    since = listing.since = _usual_start(repository, listing)
    listing.began_at = listing.began_at or max(timezone.now(), run.state.started_at)
    pages = changed_pulls(
        run.client, repository.pk, repository.full_name, listing.horizon, listing.cursor
    )
    for page in pages:
        with transaction.atomic():
            if _is_overtaken(repository):
                return
            known = _mark_owed(repository, page.pulls)
            # Time alone does not end it: a change that was listed late is still picked up.
            caught_up = any(pull.updated_at < since for pull in known)
            if caught_up or not page.next_cursor:
                repository.synced_through = listing.began_at
                listing = _Listing(horizon=listing.horizon)
            else:
                listing.cursor = page.next_cursor
            _save(repository, listing)
        run.counts.skipped += page.unreadable
        run.pause_if_due()
        if caught_up:
            return


def _mark_owed(repository: Repository, pulls: Sequence[Listed]) -> list[Listed]:
    """Mark those with a change that is not yet known, and return the others."""
    stored = repository.changes.filter(number__in=[pull.number for pull in pulls])
    rows = {change.number: change for change in stored}
    now = timezone.now()
    known, records = [], []
    for pull in sorted(pulls, key=lambda pull: pull.number):  # the order of `locked`
        if (row := rows.get(pull.number)) and (row.read_due_at or _was_read(row, pull)):
            known.append(pull)
        else:
            records.append(
                UnreadChangeRecord(
                    repository=repository.pk,
                    number=pull.number,
                    seen_at=pull.created_at,
                    opened_at=pull.created_at,
                    read_due_at=now,
                )
            )
    store_records(records)
    return known


def _was_read(row: Change, pull: Listed) -> bool:
    if row.updated_at is None or row.read_at is None:
        return False
    return row.updated_at >= pull.updated_at and row.read_at >= row.updated_at + SAME_MOMENT


def _is_overtaken(repository: Repository) -> bool:
    """Lock it, and take up the listing of another sync that has saved one meanwhile."""
    ours = repository.listing
    rows = Repository.objects.select_for_update(no_key=True)
    repository.refresh_from_db(fields=["listing", "synced_through"], from_queryset=rows)
    return bool(repository.listing != ours)


@transaction.atomic
def _restart(repository: Repository, listing: _Listing) -> None:
    if not _is_overtaken(repository):
        _save(repository, listing)


def _save(repository: Repository, listing: _Listing) -> None:
    repository.listing = listing.model_dump(mode="json", exclude_none=True)
    Repository.objects.filter(pk=repository.pk).update(
        listing=repository.listing, synced_through=repository.synced_through
    )
