"""The operations that read a team from GitHub. Each is idempotent, and safe to interrupt."""

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from pilots.bots import queue_backfill
from pilots.github.auth import installation_client
from pilots.github.comments import Conversation
from pilots.github.errors import Missing, RepositoryMissing, Unreadable
from pilots.github.limits import PATIENT, Limits
from pilots.github.pulls import PullRef
from pilots.jobs.causes import Incomplete
from pilots.lib.terminal import Progress, no_progress
from pilots.lib.window import midnight
from pilots.models import Change, Installation, Reviewer
from pilots.models.changes import NEEDS_READ, QUALIFIES
from pilots.policy.merged import recheck_faulty_policies, without_verdict, work_out_verdicts
from pilots.sync.comment_poll import poll_comments
from pilots.sync.listing import list_changes, rewind_listings
from pilots.sync.pulls import dequeue_missing, read_batch, skip_unreadable
from pilots.sync.reach import can_have_reactions
from pilots.sync.read_queue import request_reads
from pilots.sync.review_threads import read_changed_threads, sweep_threads
from pilots.sync.reviewers import (
    HAS_VOTED,
    known_reviewers,
    read_reviewers,
    verify_everyone,
    verify_voters,
)
from pilots.sync.run import Batch, Run, SyncCounts
from pilots.sync.teams import live_team, refresh_repositories, store_grant

STILL_POLLED = timedelta(days=7)
"""How long after a pull request closes it is still polled by every sweep, and not once a day."""
PULL_PERMISSIONS = ("pull_requests", "issues", "contents")


def perform(
    operation: Callable[[Run], None],
    installation_id: int,
    limits: Limits = PATIENT,
    progress: Progress = no_progress,
) -> SyncCounts:
    """Run one of this module's operations to its end, outside any job."""
    team = live_team(installation_id)
    with installation_client(team.pk, limits) as client:
        run = Run(team, client, progress=progress)
        run.perform(operation)
    return run.counts


def sync(run: Run, since: datetime | None = None) -> None:
    """Read all that has changed since the last sync, or since `since` if that is earlier."""
    team, state = run.team, run.state
    store_grant(team, run.client)
    refresh_repositories(team, run.client)
    run.client.require(*PULL_PERMISSIONS)
    queue_backfill(team)
    if since and not state.went_back:
        rewind_listings(team, since)
        state.went_back = True
    list_changes(run)

    changes = run.changes.exclude(repository__in=state.unlisted)
    for batch in run.batches("read", changes.filter(NEEDS_READ)):
        if missing := read_batch(run, batch):
            dequeue_missing(run.changes.filter(pk__in=[change.pk for change in missing]))
    unread = changes.exclude(read_at__gte=state.started_at)
    for batch in run.batches("verify", unread.filter(_has_unqualified_voter())):
        skip_unreadable(run, read_reviewers(run, batch))
    verify_voters(run, changes, recheck=True)
    apply_policy_to_merges(run)
    recheck_faulty_policies(run.client, team)
    if not state.unlisted:
        Installation.objects.filter(pk=team.pk).update(synced_at=state.started_at)
    # Threads come last, since the gate does not need them.
    read_changed_threads(run, changes.exclude(NEEDS_READ))

    if state.unlisted:
        raise Incomplete(f"{state.withheld}. All else was synced")


def read_queued(run: Run) -> None:
    """Read the queued pull requests. One whose read has already failed is left to the sync."""
    queue_backfill(run.team)
    fresh = run.changes.filter(NEEDS_READ, Q(read_at=None) | Q(read_at__lt=F("read_due_at")))
    # Newest first: a concurrent sync goes oldest first, so the two split the backlog.
    for batch in run.batches("read", fresh, newest_first=True):
        run.client.require(*PULL_PERMISSIONS)
        read_batch(run, batch)
    if run.counts.read:
        verify_voters(run, run.changes)
        apply_policy_to_merges(run)
        just_read = run.changes.filter(read_at__gte=run.state.started_at)
        read_changed_threads(run, just_read.exclude(NEEDS_READ))


def sweep(run: Run, *, full: bool = True) -> None:
    """Poll reactions and then review threads, whose changes may send no webhook.

    Without `full`, a pull request that closed long ago is skipped if it was polled today. So the
    first scheduled sweep of each day covers them all.
    """
    team = run.team
    changes = run.changes.filter(can_have_reactions())
    if not full:
        polled_today = Q(polled_at__gte=midnight(run.state.started_at.date()))
        changes = changes.filter(_open_or_recent(team) | ~polled_today)
    for batch in run.batches("sweep", changes):
        run.client.require("pull_requests", "issues")
        conversations, new_voters = poll_comments(run, batch, reread_edits=False)
        _settle_missing(run, batch, skip_unreadable(run, conversations))
        # Queue a read where the stored state is stale. It is retried even for a long-closed one.
        if behind := [ref for ref in conversations if _is_stale(batch[ref], conversations[ref])]:
            request_reads(team.pk, [(ref.repository_id, ref.number) for ref in behind])
        known = known_reviewers(batch) if new_voters else set()
        in_doubt = {
            ref: batch[ref]
            for ref, voters in new_voters.items()
            if any((batch[ref].pk, user) not in known for user in voters - {batch[ref].author_id})
        }
        if in_doubt:
            read_reviewers(run, in_doubt, ask_again=True)
    verify_voters(run, run.changes)
    Installation.objects.filter(pk=team.pk).update(swept_at=run.state.started_at)
    sweep_threads(run, run.changes.filter(polled_at__gte=run.state.started_at))


def sync_reviewers(run: Run, since: datetime) -> None:
    """Verify the reviewers of the stored pull requests that were opened since then."""
    opened = Q(opened_at__gte=since) | Q(opened_at=None, seen_at__gte=since)
    for batch in run.batches("verify", run.changes.filter(opened)):
        run.client.require("pull_requests")
        failed = skip_unreadable(run, verify_everyone(run, batch))
        run.counts.read += len(batch) - len(failed)


def _settle_missing(run: Run, batch: Batch, failed: Mapping[PullRef, Unreadable]) -> None:
    """Mark pull requests that GitHub no longer has as polled, or they would be gaps for ever."""
    if missing := [batch[ref].pk for ref, error in failed.items() if isinstance(error, Missing)]:
        run.changes.filter(pk__in=missing).update(polled_at=timezone.now())


def _open_or_recent(team: Installation) -> Q:
    """Open, or closed recently. Recency counts from the last sweep, so an outage loses no vote."""
    since = (team.swept_at or team.enrolled_at or timezone.now()) - STILL_POLLED
    return Q(closed_at=None, merged_at=None) | Q(closed_at__gte=since) | Q(merged_at__gte=since)


def _has_unqualified_voter() -> Exists:
    """Pull requests with a voter who was imported unverified, or who reviewed as an outsider."""
    unverified = Reviewer.objects.filter(change=OuterRef("pk"), verified=False)
    return Exists(unverified.filter(~QUALIFIES, HAS_VOTED))


def _is_stale(change: Change, found: Conversation | Unreadable) -> bool:
    if isinstance(found, Unreadable):
        # Leave an already queued pull request to the sync, since each try may cost a time-out.
        return not (isinstance(found, Missing | RepositoryMissing) or change.read_due_at)
    # Compare merges one way only: GitHub may show one that a merge queue landed as just closed.
    newly_merged = bool(found.merged_at) and not change.merged_at
    return newly_merged or bool(change.closed_at) != bool(found.closed_at)


def apply_policy_to_merges(run: Run) -> None:
    """Work out the verdict on each merged pull request that has none, the newest first."""
    merged = without_verdict(run.changes.exclude(repository__in=run.state.unlisted))
    for batch in run.batches("policy", merged, newest_first=True):
        work_out_verdicts(run.client, batch)
