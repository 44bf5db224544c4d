"""The four ways of reading a team. Each is safe to repeat and to interrupt."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from pilots.github.auth import installation_client
from pilots.github.comments import Conversation
from pilots.github.errors import Missing, Unreadable
from pilots.github.limits import PATIENT, Limits
from pilots.lib.errors import Aborted
from pilots.lib.terminal import Progress, no_progress
from pilots.models import CardSource, Change, Display, Installation, Reviewer, Vote
from pilots.models.changes import NEEDS_READ
from pilots.policy.merged import work_out_verdicts
from pilots.sync.comment_poll import poll_comments
from pilots.sync.listing import go_back_to, list_changes
from pilots.sync.pulls import give_up_on, read_batch, skip_unreadable
from pilots.sync.read_queue import request_reads
from pilots.sync.reviewers import verified_reviewers, verify_reviewers
from pilots.sync.run import Run, SyncCounts
from pilots.sync.sources import apply_source
from pilots.sync.teams import live_team, refresh_repositories

STILL_POLLED = timedelta(days=7)
"""How long after a pull request closes its reactions are still read."""
TO_READ_PULLS = ("pull_requests", "issues", "contents")


def perform(
    operation: Callable[[Run], None],
    installation_id: int,
    limits: Limits = PATIENT,
    progress: Progress = no_progress,
) -> SyncCounts:
    """Do one of this module's operations now, from start to end."""
    team = live_team(installation_id)
    with installation_client(team.pk, limits) as client:
        run = Run(team, client, progress=progress)
        operation(run)
    return run.counts


def sync(run: Run, since: datetime | None = None) -> None:
    """Read all that has changed since the last sync, or since `since` if that is earlier."""
    team, state = run.team, run.state
    refresh_repositories(team, run.client)
    Installation.objects.filter(pk=team.pk).update(permissions=dict(run.client.permissions))
    run.client.require(*TO_READ_PULLS)
    apply_source(team)
    if since and not state.went_back:
        go_back_to(team, since)
        state.went_back = True
    list_changes(run)

    changes = run.changes.exclude(repository__in=state.unlisted)
    for batch in run.batches("read", changes.filter(NEEDS_READ)):
        if missing := read_batch(run, batch):
            give_up_on(missing)
    unread = changes.exclude(read_at__gte=state.started_at)
    for batch in run.batches("verify", unread.filter(_awaits_a_role(team))):
        skip_unreadable(run, verify_reviewers(run, batch))
    _judge_merges(run)

    if state.unlisted:
        first, cause = min(state.unlisted.items())
        more = f" (and {len(state.unlisted) - 1} more)" if len(state.unlisted) > 1 else ""
        raise Aborted(f"all was synced but repository {first}{more}: {cause}")
    Installation.objects.filter(pk=team.pk).update(synced_at=state.started_at)


def read_news(run: Run) -> None:
    """Read the pull requests with news. One that has failed since its news waits for a sync."""
    apply_source(run.team)
    fresh = run.changes.filter(NEEDS_READ, Q(read_at=None) | Q(read_at__lt=F("read_due_at")))
    # A sync works from the other end, so the two share a backlog rather than each read all of it.
    for batch in run.batches("read", fresh, newest_first=True):
        run.client.require(*TO_READ_PULLS)
        read_batch(run, batch)
    if run.counts.read:
        _judge_merges(run)


def sweep(run: Run) -> None:
    """Poll the reactions, of which GitHub sends no news, on open and recently closed ones."""
    team = run.team
    changes = run.changes.filter(_open_or_recent(team))
    if not CardSource.objects.filter(installation=team).exists():
        reported = Display.objects.filter(watched=False, comment_id__isnull=False)
        changes = changes.filter(Exists(reported.filter(change=OuterRef("pk"))))
    for batch in run.batches("sweep", changes):
        run.client.require("pull_requests", "issues")
        threads, new_voters = poll_comments(run, batch)
        skip_unreadable(run, threads)
        # A pull request that is owed a read is tried until it succeeds, however long it is closed.
        if behind := [ref for ref, found in threads.items() if _needs_a_read(batch[ref], found)]:
            request_reads(team.pk, [(ref.repository_id, ref.number) for ref in behind])
        verified = verified_reviewers(batch) if new_voters else set()
        in_doubt = {
            ref: batch[ref]
            for ref, voters in new_voters.items()
            if any(
                (batch[ref].pk, user) not in verified for user in voters - {batch[ref].author_id}
            )
        }
        if in_doubt:
            verify_reviewers(run, in_doubt)
    Installation.objects.filter(pk=team.pk).update(swept_at=run.state.started_at)


def sync_reviewers(run: Run, since: datetime) -> None:
    """Verify the reviewers of the stored pull requests that were opened since then."""
    opened = Q(opened_at__gte=since) | Q(opened_at=None, seen_at__gte=since)
    for batch in run.batches("verify", run.changes.filter(opened)):
        run.client.require("pull_requests")
        run.counts.read += len(batch) - len(skip_unreadable(run, verify_reviewers(run, batch)))


def _open_or_recent(team: Installation) -> Q:
    """Counted from the last complete sweep, so that an outage of any length loses no vote."""
    since = (team.swept_at or team.enrolled_at or timezone.now()) - STILL_POLLED
    return Q(closed_at=None, merged_at=None) | Q(closed_at__gte=since) | Q(merged_at__gte=since)


def _awaits_a_role(team: Installation) -> Q:
    """Has an unverified reviewer who has voted on it, or still may."""
    unverified = Reviewer.objects.filter(change=OuterRef("pk"), verified=False)
    votes = Vote.objects.filter(card__change=OuterRef("change"), user_id=OuterRef("user_id"))
    may_vote = _open_or_recent(team) & Q(Exists(unverified))
    return may_vote | Q(Exists(unverified.filter(Exists(votes))))


def _needs_a_read(change: Change, thread: Conversation | Unreadable) -> bool:
    if isinstance(thread, Unreadable):
        return not isinstance(thread, Missing)
    stored = bool(change.merged_at), bool(change.closed_at)
    return stored != (bool(thread.merged_at), bool(thread.closed_at))


def _judge_merges(run: Run) -> None:
    for repository in run.team.repositories.active().exclude(pk__in=run.state.unlisted):
        if work_out_verdicts(run.client, repository, deadline=run.deadline).stored:
            run.pause_if_due()
