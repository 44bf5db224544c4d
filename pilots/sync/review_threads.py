"""Keep stored findings in step with GitHub's review threads.

A new thread, a reply and a push move a pull request's update time, so the sync sees them. A
resolution and a thumb do not, so the sweep polls for those.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from pilots.bots import learn_account
from pilots.card_presets import app_login
from pilots.findings.classify import BotMarker, Participants
from pilots.findings.collect import PullFindings, collect_findings
from pilots.findings.owners import READ_SINCE_POLL, digest_of, thread_owners, threads_unread
from pilots.github.errors import Missing
from pilots.github.pulls import PullRef
from pilots.github.review_threads import read_thumbs, thumbs_digest
from pilots.github.values import Account
from pilots.models import Bot, Change, Finding, ThreadPoll
from pilots.records.base import upsert
from pilots.records.findings import FindingRecord
from pilots.sync.markers import is_the_bot
from pilots.sync.pulls import skip_unreadable
from pilots.sync.read_queue import locked
from pilots.sync.run import Batch, Run
from pilots.sync.withheld import PULL_REQUEST

_POLL_COLUMNS = ("polled_at", "fingerprint", "comment_ids", "thumbs", "bots_digest", "skipped")
_MAY_CHANGE_UNSEEN = Q(closed_at=None, merged_at=None) | Q(
    Q(Exists(Finding.objects.filter(change=OuterRef("pk")))) | Q(thread_poll__skipped__gt=0),
    merged_at__isnull=False,
)
"""Where a thumb or a resolution can change an outcome: open, or merged with threads."""


def read_changed_threads(run: Run, changes: QuerySet[Change]) -> None:
    """Read the threads of pull requests that changed, or were last read with other bots."""
    if owners := thread_owners(run.team):
        _poll_all(run, changes.filter(threads_unread(owners) | READ_SINCE_POLL))


def sweep_threads(run: Run, changes: QuerySet[Change]) -> None:
    """Poll pull requests for new thumbs and resolutions, and reread the threads that have any."""
    if owners := thread_owners(run.team):
        _poll_all(run, changes.filter(threads_unread(owners) | _MAY_CHANGE_UNSEEN))


def _poll_all(run: Run, changes: QuerySet[Change]) -> None:
    for batch in run.batches("threads", changes.exclude(author_id=None), newest_first=True):
        run.client.require("pull_requests")
        _poll(run, batch)


def _poll(run: Run, batch: Batch) -> None:
    began_at, bots = timezone.now(), thread_owners(run.team)
    accounts: dict[Bot, Account] = {}

    def bots_of(account: Account) -> list[BotMarker]:
        posters = [bot for bot in bots if is_the_bot(bot, account)]
        if account.is_bot:
            for bot in posters:
                accounts.setdefault(bot, account)
        return [BotMarker(bot.name, bot.marker, bot.removed_at) for bot in posters]

    participants = Participants(bots_of, settings.GRAFT_AGENT_LOGINS)
    answers = collect_findings(
        run.client,
        list(batch),
        participants,
        fingerprints=_still_valid(run, batch, digest_of(bots)),
        shared_accounts=len({app_login(bot.login) for bot in bots}) < len(bots),
    )
    failed = skip_unreadable(run, answers)
    missing = [batch[ref].pk for ref, error in failed.items() if isinstance(error, Missing)]
    read = {
        batch[ref].pk: found for ref, found in answers.items() if isinstance(found, PullFindings)
    }
    for ref, found in answers.items():
        if isinstance(found, PullFindings) and not found.fingerprint:
            reason = "GitHub left out some of its review threads"
            run.state.withheld.add(PULL_REQUEST, f"{ref.full_name}#{ref.number}", reason)
    unchanged = [change.pk for ref, change in batch.items() if ref not in answers]
    with transaction.atomic():
        current = _claim(run, [*read, *unchanged, *missing], began_at)
        if digest_of(thread_owners(run.team)) != digest_of(bots):
            return  # A bot was edited meanwhile, so these are due to be read again.
        read = {pk: found for pk, found in read.items() if pk in current}
        _store_findings(read, bots)
        _store_polls(read, current - read.keys(), digest_of(bots), began_at)
        posted = {row.bot for found in read.values() for row in found.findings.values()}
        for bot in accounts:
            if bot.name in posted:
                learn_account(bot, accounts[bot])


def _still_valid(run: Run, batch: Batch, bots_digest: str) -> dict[PullRef, str]:
    """The stored fingerprints that still hold. A changed thumb on a finding invalidates one."""
    polls = ThreadPoll.objects.filter(
        change__in=Change.objects.filter(pk__in=[change.pk for change in batch.values()]).exclude(
            READ_SINCE_POLL
        ),
        bots_digest=bots_digest,
    ).in_bulk()
    thumbs = read_thumbs(run.client, [each for poll in polls.values() for each in poll.comment_ids])
    return {
        ref: poll.fingerprint
        for ref, change in batch.items()
        if (poll := polls.get(change.pk))
        and poll.thumbs == thumbs_digest([thumbs[each] for each in poll.comment_ids])
    }


def _claim(run: Run, changes: Collection[int], began_at: datetime) -> set[int]:
    """Lock the pull requests and return them, except those that a later poll has stored."""
    readable = run.changes.filter(pk__in=changes).values("pk")
    held = set(locked(Change.objects.filter(pk__in=readable)).values_list("pk", flat=True))
    later = ThreadPoll.objects.filter(
        change__in=held, polled_at__gt=began_at, polled_at__lte=timezone.now()
    )
    return held - set(later.values_list("pk", flat=True))


def _store_findings(read: Mapping[int, PullFindings], bots: Sequence[Bot]) -> None:
    """Make stored findings match GitHub's. Imported ones are never deleted."""
    stored: dict[int, dict[str, Finding]] = defaultdict(dict)
    for row in Finding.objects.filter(change__in=read):
        stored[row.change_id][row.key] = row
    by_name = {bot.name: bot for bot in bots}
    rows, deleted = [], []
    for pk, found in read.items():
        gone = dict(stored[pk])
        for key, finding in found.findings.items():
            bot = by_name[finding.bot] if finding.bot else None
            if bot and bot.removed_at and finding.posted_at >= bot.removed_at:
                continue
            row = Finding(
                change_id=pk,
                key=key,
                bot=bot,
                posted_at=finding.posted_at,
                severity=finding.severity or "",
                lines_changed=finding.lines_changed,
                response=finding.response or "",
                resolved_by=finding.resolved_by or "",
                place=finding.place,
                watched=True,
            )
            before = gone.pop(key, None)
            if before and key in found.orphans:  # keep the bot when its App is deleted
                row.bot_id, row.severity = before.bot_id, before.severity
            if not before or _values(before) != _values(row):
                rows.append(row)
        if found.fingerprint:  # every thread was read, so an absent finding was deleted
            deleted += [row.pk for row in gone.values() if row.watched]
    upsert(rows, FindingRecord.unique, FindingRecord.replaced)
    Finding.objects.filter(pk__in=deleted).delete()


def _values(finding: Finding) -> list[object]:
    return [getattr(finding, column) for column in FindingRecord.replaced]


def _store_polls(
    read: Mapping[int, PullFindings], others: Collection[int], bots_digest: str, at: datetime
) -> None:
    """Record the poll. `others` are unchanged or gone from GitHub, and keep their findings."""
    polls = [
        ThreadPoll(
            change_id=pk,
            polled_at=at,
            fingerprint=found.fingerprint,
            comment_ids=found.comment_ids,
            thumbs=found.thumbs,
            bots_digest=bots_digest,
            skipped=found.skipped,
        )
        for pk, found in read.items()
    ]
    upsert(polls, ["change_id"], _POLL_COLUMNS)
    polls = [ThreadPoll(change_id=pk, polled_at=at, bots_digest=bots_digest) for pk in others]
    upsert(polls, ["change_id"], ["polled_at", "bots_digest"])
