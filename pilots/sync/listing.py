"""List the pull requests that have changed on GitHub, and queue each for a read."""

import logging
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from pilots.github.errors import TooHeavy, Unreadable
from pilots.github.paging import as_unreadable
from pilots.github.pulls import Listed, ListedPage, changed_pulls, first_pages
from pilots.lib.database import batched
from pilots.models import Change, Installation, Repository
from pilots.records.changes import UnreadChangeRecord
from pilots.records.store import store_records
from pilots.sync.reach import OVERLAP, required_reach
from pilots.sync.run import Run
from pilots.sync.withheld import PULL_REQUEST, REPOSITORY

FIRST_SYNC_REACH = timedelta(days=90)
SAME_MOMENT = timedelta(seconds=2)
"""A read this soon after a change is repeated: GitHub's whole seconds may hide a second change."""
ROUTINE, BACKLOG = (50, 10), (25, 50)
"""Repositories in one request, and pull requests of each: for a routine listing, and a long one."""

logger = logging.getLogger(__name__)


class _Listing(BaseModel):
    """The schema of `Repository.listing`. Only `horizon` is kept between listings."""

    horizon: datetime = Field(default_factory=lambda: timezone.now() - FIRST_SYNC_REACH)
    """The sync's reach: a pull request that last changed before this is not read."""
    since: datetime | None = None
    began_at: datetime | None = None
    cursor: str | None = None


class _FirstPage(NamedTuple):
    page: ListedPage
    asked_at: datetime


def list_changes(run: Run) -> None:
    """List each repository up to the run's start. One that fails is recorded and skipped."""
    repositories = run.team.repositories.active()
    needed_from = required_reach(run.team)
    due: dict[tuple[int, int], list[Repository]] = {ROUTINE: [], BACKLOG: []}
    for repository in repositories.exclude(pk__in=run.state.unlisted):
        while needed_from and needed_from < _Listing.model_validate(repository.listing).horizon:
            _restart(repository, _Listing(horizon=needed_from, since=needed_from))
        if "cursor" in repository.listing:
            _list(run, repository)
        elif not _is_listed(repository, run.state.started_at):
            is_routine = repository.synced_through and "since" not in repository.listing
            due[ROUTINE if is_routine else BACKLOG].append(repository)
    for (together, size), waiting in due.items():
        for group in batched(waiting, together):
            asked_at = timezone.now()
            pages = first_pages(run.client, {each.pk: each.full_name for each in group}, size)
            firsts = {pk: _FirstPage(page, asked_at) for pk, page in pages.items()}
            for repository in group:
                _list(run, repository, firsts.get(repository.pk))
    run.counts.repositories = repositories.count() - len(run.state.unlisted)


def _list(run: Run, repository: Repository, first: _FirstPage | None = None) -> None:
    try:
        # Finish an interrupted listing first; a second one then covers the time since.
        while not _is_listed(repository, run.state.started_at):
            _list_once(run, repository, first)
            first = None
    except (TooHeavy, Unreadable) as error:
        run.state.unlisted[repository.pk] = str(as_unreadable(run.client, error))
        run.state.withheld.add(REPOSITORY, repository.full_name, run.state.unlisted[repository.pk])
        logger.warning("repository %d was not listed: %s", repository.pk, error)
        # Drop the cursor, in case GitHub refused the request because of it.
        listing = _Listing.model_validate(repository.listing)
        _restart(repository, _Listing(horizon=listing.horizon, since=listing.since))
        run.pause_if_due()


@transaction.atomic
def rewind_listings(team: Installation, since: datetime) -> None:
    """Make the next sync reread every pull request that has changed since `since`."""
    for repository in team.repositories.active().select_for_update(no_key=True).order_by("pk"):
        listing = _Listing.model_validate(repository.listing or {"horizon": since})
        start = min(since, _usual_start(repository, listing))
        _save(repository, _Listing(horizon=min(since, listing.horizon), since=start))
        repository.changes.filter(updated_at__gte=since).update(updated_at=None)


def _is_listed(repository: Repository, up_to: datetime) -> bool:
    through = repository.synced_through
    return through is not None and through >= up_to and "since" not in repository.listing


def _usual_start(repository: Repository, listing: _Listing) -> datetime:
    through = repository.synced_through
    return listing.since or (through - OVERLAP if through else listing.horizon)


def _pages(
    run: Run, repository: Repository, listing: _Listing, first: _FirstPage | None
) -> Iterator[ListedPage]:
    horizon, cursor = listing.horizon, listing.cursor
    if first:
        yield (page := first.page.changed_since(horizon))
        if not (cursor := page.next_cursor):
            return
    yield from changed_pulls(run.client, repository.pk, repository.full_name, horizon, cursor)


def _list_once(run: Run, repository: Repository, first: _FirstPage | None) -> None:
    listing = _Listing.model_validate(repository.listing)
    since = listing.since = _usual_start(repository, listing)
    asked_at = first.asked_at if first else timezone.now()
    listing.began_at = listing.began_at or max(asked_at, run.state.started_at)
    for page in _pages(run, repository, listing, first):
        with transaction.atomic():
            if _lock_and_check_stale(repository):
                return
            known = _queue_changed(repository, page.pulls)
            # Stop only at an old pull request that is already known: GitHub may list one late.
            caught_up = any(pull.updated_at < since for pull in known)
            if caught_up or not page.next_cursor:
                repository.synced_through = listing.began_at
                listing = _Listing(horizon=listing.horizon)
            else:
                listing.cursor = page.next_cursor
            _save(repository, listing)
        if page.unreadable:
            run.counts.skipped += page.unreadable
            reason = "GitHub listed it with no number"
            run.state.withheld.add(PULL_REQUEST, f"in {repository}", reason, page.unreadable)
        run.pause_if_due()
        if caught_up:
            return


def _queue_changed(repository: Repository, pulls: Sequence[Listed]) -> list[Listed]:
    """Queue a read of each pull request that is new or changed. Return the others."""
    stored = repository.changes.filter(number__in=[pull.number for pull in pulls])
    rows = {change.number: change for change in stored}
    now = timezone.now()
    known, records = [], []
    for pull in sorted(pulls, key=lambda pull: pull.number):  # lock order, to avoid deadlock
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
    if records:
        store_records(records)
    return known


def _was_read(row: Change, pull: Listed) -> bool:
    if row.updated_at is None or row.read_at is None:
        return False
    return row.updated_at >= pull.updated_at and row.read_at >= row.updated_at + SAME_MOMENT


def _lock_and_check_stale(repository: Repository) -> bool:
    """Lock and reload the repository. True if a concurrent sync has changed its listing."""
    ours = repository.listing
    rows = Repository.objects.select_for_update(no_key=True)
    repository.refresh_from_db(fields=["listing", "synced_through"], from_queryset=rows)
    return bool(repository.listing != ours)


@transaction.atomic
def _restart(repository: Repository, listing: _Listing) -> None:
    if not _lock_and_check_stale(repository):
        _save(repository, listing)


def _save(repository: Repository, listing: _Listing) -> None:
    repository.listing = listing.model_dump(mode="json", exclude_none=True)
    Repository.objects.filter(pk=repository.pk).update(
        listing=repository.listing, synced_through=repository.synced_through
    )
