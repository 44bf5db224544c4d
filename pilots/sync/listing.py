"""List the pull requests that have changed on GitHub, and queue each for a read."""

import logging
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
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
    is_recheck: bool = False
    """It follows one of several pages, to find what moved to the top while those were read."""
    has_hole: bool = False
    """GitHub refused one of its entries, so it does not count as a listing."""
    given_up_at: datetime | None = None
    """When the last one with a hole began. It is not tried again before the next sync."""

    def as_json(self) -> dict[str, object]:
        return self.model_dump(mode="json", exclude_none=True)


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
            _store(run, {each: pages[each.pk] for each in group if each.pk in pages}, asked_at)
            for repository in group:
                _list(run, repository)
    run.counts.repositories = repositories.count() - len(run.state.unlisted)


def _list(run: Run, repository: Repository) -> None:
    try:
        # Finish an interrupted listing first; a second one then covers the time since.
        while not _is_listed(repository, run.state.started_at):
            listing, asked_at = _Listing.model_validate(repository.listing), timezone.now()
            name, horizon = repository.full_name, listing.horizon
            page = next(changed_pulls(run.client, repository.pk, name, horizon, listing.cursor))
            _store(run, {repository: page}, asked_at)
    except (TooHeavy, Unreadable) as error:
        run.state.unlisted[repository.pk] = str(as_unreadable(run.client, error))
        run.state.withheld.add(REPOSITORY, repository.full_name, run.state.unlisted[repository.pk])
        logger.warning("%s was not listed: %s", repository, error)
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
        repository.listing = _Listing(horizon=min(since, listing.horizon), since=start).as_json()
        _save([repository])
        repository.changes.filter(updated_at__gte=since).update(updated_at=None)


def _is_listed(repository: Repository, up_to: datetime) -> bool:
    listing = _Listing.model_validate(repository.listing)
    through = listing.given_up_at if listing.since else repository.synced_through
    return through is not None and through >= up_to


def _usual_start(repository: Repository, listing: _Listing) -> datetime:
    through = repository.synced_through
    return listing.since or (through - OVERLAP if through else listing.horizon)


def _store(run: Run, pages: Mapping[Repository, ListedPage], asked_at: datetime) -> None:
    """Store the next page of each repository, in a fixed number of queries."""
    began_at = max(asked_at, run.state.started_at)
    with transaction.atomic():
        listings = {each: _Listing.model_validate(each.listing) for each in _lock_current(pages)}
        pages = {each: pages[each].changed_since(listings[each].horizon) for each in listings}
        known = _queue_changed(pages)
        for repository, listing in listings.items():
            listing.began_at = listing.began_at or began_at
            following = _advance(repository, listing, pages[repository], known[repository])
            repository.listing = following.as_json()
        _save(listings)
    for repository, page in pages.items():
        if page.unreadable:
            run.counts.skipped += page.unreadable
            reason = "GitHub listed it with no number"
            run.state.withheld.add(PULL_REQUEST, f"in {repository}", reason, page.unreadable)
    if pages:
        run.pause_if_due()


def _advance(
    repository: Repository, listing: _Listing, page: ListedPage, known: Iterable[Listed]
) -> _Listing:
    """The state after this page. If that completes the listing, it also sets `synced_through`."""
    assert listing.began_at
    since = listing.since = _usual_start(repository, listing)
    listing.has_hole |= page.hides_a_change(since)
    # Stop only at an old pull request that is already known: GitHub may list one late.
    if page.next_cursor and all(pull.updated_at >= since for pull in known):
        return listing.model_copy(update={"cursor": page.next_cursor})
    if listing.has_hole:
        return _Listing(horizon=listing.horizon, since=since, given_up_at=listing.began_at)
    repository.synced_through = listing.began_at
    if listing.cursor and not listing.is_recheck:
        return _Listing(horizon=listing.horizon, since=listing.began_at - OVERLAP, is_recheck=True)
    return _Listing(horizon=listing.horizon)


def _queue_changed(pages: Mapping[Repository, ListedPage]) -> dict[Repository, list[Listed]]:
    """Queue a read of each pull request that is new or changed. Return the others."""
    listed = Q(pk__in=[])
    for repository, page in pages.items():
        listed |= Q(repository=repository, number__in=[pull.number for pull in page.pulls])
    rows = {(row.repository_id, row.number): row for row in Change.objects.filter(listed)}
    now = timezone.now()
    known: dict[Repository, list[Listed]] = {repository: [] for repository in pages}
    records = []
    for repository, page in pages.items():
        for pull in page.pulls:
            row = rows.get((repository.pk, pull.number))
            if row and (row.read_due_at or _was_read(row, pull)):
                known[repository].append(pull)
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
    if records:  # in lock order, to avoid deadlock
        store_records(sorted(records, key=lambda record: (record.repository, record.number)))
    return known


def _was_read(row: Change, pull: Listed) -> bool:
    if row.updated_at is None or row.read_at is None:
        return False
    return row.updated_at >= pull.updated_at and row.read_at >= row.updated_at + SAME_MOMENT


def _lock_current(repositories: Iterable[Repository]) -> list[Repository]:
    """Lock and reload them. Leave out any whose listing a concurrent sync has changed."""
    by_id = {repository.pk: repository for repository in repositories}
    rows = Repository.objects.select_for_update(no_key=True).filter(pk__in=by_id).order_by("pk")
    stored = {row.pk: row for row in rows.only("listing", "synced_through")}
    if stored.keys() != by_id.keys():
        raise Repository.DoesNotExist  # The team is being purged.
    current = [each for pk, each in by_id.items() if each.listing == stored[pk].listing]
    for pk, row in stored.items():
        by_id[pk].listing, by_id[pk].synced_through = row.listing, row.synced_through
    return current


@transaction.atomic
def _restart(repository: Repository, listing: _Listing) -> None:
    if _lock_current([repository]):
        repository.listing = listing.as_json()
        _save([repository])


def _save(repositories: Iterable[Repository]) -> None:
    Repository.objects.bulk_update(repositories, ["listing", "synced_through"])
