"""Read the live state of pull requests: author, provenance, reviewers, cards and votes."""

import logging
from collections.abc import Collection, Mapping
from datetime import datetime

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pilots.github.errors import Missing, RepositoryMissing, TimedOut, Unreadable
from pilots.github.pulls import PullRef, PullRequest, read_pulls
from pilots.github.values import GHOST_ID, Account
from pilots.models import Change
from pilots.records.changes import ChangeRecord
from pilots.records.store import store_records
from pilots.signals import pull_request_read
from pilots.sync.comment_poll import poll_comments
from pilots.sync.provenance import author_kind
from pilots.sync.read_queue import locked
from pilots.sync.reviewers import store_reviewers
from pilots.sync.run import Batch, Run
from pilots.sync.teams import refresh_repositories
from pilots.sync.withheld import PULL_REQUEST

GHOST = Account(id=GHOST_ID, login="ghost")

logger = logging.getLogger(__name__)


def read_batch(run: Run, batch: Batch) -> list[Change]:
    """Read and store a batch of pull requests. Return those that GitHub does not have.

    Their own rows are written last, in one transaction, so an interrupted read changes none. A row
    that was written sooner would vouch for cards and review threads that are not read yet.
    """
    began_at = timezone.now()
    answers = read_pulls(run.client, list(batch))
    pulls = {ref: pull for ref, pull in answers.items() if isinstance(pull, PullRequest)}
    store_reviewers(run, batch, pulls)
    for ref, pull in pulls.items():
        pull_request_read.send(Change, change=batch[ref], pull=pull)
    conversations, _ = poll_comments(run, {ref: batch[ref] for ref in pulls})

    failed = skip_unreadable(run, {**answers, **conversations})
    with transaction.atomic():
        rows = locked(Change.objects.filter(pk__in=[change.pk for change in batch.values()]))
        read = {batch[ref].pk: pull for ref, pull in pulls.items()}
        _store({row: read[row.pk] for row in rows if row.pk in read}, began_at)
        _finish([row.pk for row in rows], [batch[ref].pk for ref in failed], began_at)
    run.counts.read += len(batch) - len(failed)
    return [batch[ref] for ref, answer in answers.items() if isinstance(answer, Missing)]


def skip_unreadable(run: Run, answers: Mapping[PullRef, object]) -> dict[PullRef, Unreadable]:
    """Log, count and return the failures. If a repository was not found, see whether it left."""
    failed = {ref: answer for ref, answer in answers.items() if isinstance(answer, Unreadable)}
    removed: set[int] = set()
    if any(isinstance(error, RepositoryMissing) for error in failed.values()):
        refresh_repositories(run.team, run.client)
        removed = set(run.team.repositories.exclude(removed_at=None).values_list("pk", flat=True))
    for ref, error in failed.items():
        logger.warning("skipped %s#%d: %s", ref.full_name, ref.number, error)
        if not isinstance(error, Missing) and ref.repository_id not in removed:
            run.state.withheld.add(PULL_REQUEST, f"{ref.full_name}#{ref.number}", error)
        if isinstance(error, TimedOut):
            Change.objects.filter(repository=ref.repository_id, number=ref.number).update(
                timed_out=True
            )
    run.counts.skipped += len(failed)
    return failed


def dequeue_missing(changes: QuerySet[Change]) -> None:
    """Take pull requests that GitHub does not have off the read queue, keeping their data.

    A row that holds only a number is deleted, or coverage would wait for it for ever.
    """
    changes.filter(opened_at=None, cards=None, displays=None, spend=None, verdicts=None).delete()
    changes.update(read_due_at=None)


def _store(pulls: Mapping[Change, PullRequest], began_at: datetime) -> None:
    """Upsert each, unless a concurrent read has stored a later state."""
    records = []
    for row, pull in pulls.items():
        if row.updated_at and row.updated_at > pull.updated_at:
            continue
        records.append(_record(row, pull))
        # A gap that was queued again during the read, as after an edit of a bot, stays a gap.
        if row.updated_at or not (row.read_due_at and row.read_due_at > began_at):
            row.updated_at = pull.updated_at
    store_records(records)
    Change.objects.bulk_update(pulls, ["updated_at"])


def _record(row: Change, pull: PullRequest) -> ChangeRecord:
    author = pull.author or _last_known_author(row)
    opened_at = pull.created_at
    return ChangeRecord(
        repository=row.repository_id,
        number=row.number,
        author_id=author.id,
        author_login=author.login,
        author_kind=author_kind(author, pull.body, pull.commits),
        head_sha=pull.head_sha,
        opened_at=opened_at,
        never_ready=pull.never_ready,
        # A pull request that was imported into GitHub can seem to end before it began.
        merged_at=pull.merged_at and max(pull.merged_at, opened_at),
        closed_at=pull.closed_at and max(pull.closed_at, opened_at),
    )


def _last_known_author(row: Change) -> Account:
    """The stored author, for a deleted account. Without it, their own votes would count."""
    if row.author_id is None:
        return GHOST
    login = row.author_login
    return Account(id=row.author_id, login=login, is_bot=login.endswith("[bot]"))


def _finish(tried: Collection[int], failed: Collection[int], began_at: datetime) -> None:
    changes = Change.objects.filter(pk__in=tried)
    changes.update(read_at=began_at)
    done = changes.exclude(pk__in=failed)
    if failed:
        changes.exclude(pk__in=done).update(updated_at=None)  # marks each as a gap
    done.filter(timed_out=True).update(timed_out=False)
    # One that was queued again during the read stays queued: the read may have missed a change.
    done.filter(read_due_at__lte=began_at).update(read_due_at=None)
