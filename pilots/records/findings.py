"""Records of findings, and of the threads that could not be read."""

from collections.abc import Iterable
from typing import Literal, Self

from pilots.findings.outcomes import FindingResponse, ResolvedBy, Severity
from pilots.lib.validation import Count, OwnId, Time
from pilots.models import Finding, Installation, ThreadPoll
from pilots.records.base import Ids, register
from pilots.records.bots import BotPart
from pilots.records.changes import ChangePart


@register
class FindingRecord(BotPart):
    implies_a_bot = False  # a finding with no bot is a person's
    unique = ["change_id", "key"]
    replaced = [
        "bot_id",
        "posted_at",
        "severity",
        "lines_changed",
        "response",
        "resolved_by",
        "place",
        "watched",
    ]

    type: Literal["finding"] = "finding"
    key: OwnId
    posted_at: Time
    severity: Severity | None = None
    lines_changed: bool | None = None
    response: FindingResponse | None = None
    resolved_by: ResolvedBy | None = None
    place: Count | None = None
    watched: bool | None = None

    def row(self, ids: Ids) -> Finding:
        bot = ids[self.bot_ref] if self.bot else None
        return self.to_row(Finding, change_id=ids[self.change], bot_id=bot)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        return cls.from_table(Finding, installation, bot="bot__name")


@register
class SkippedThreadsRecord(ChangePart):
    unique = ["change_id"]
    replaced = ["skipped"]

    type: Literal["skipped_threads"] = "skipped_threads"
    skipped: Count

    def row(self, ids: Ids) -> ThreadPoll:
        return ThreadPoll(change_id=ids[self.change], skipped=self.skipped)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        polls = ThreadPoll.objects.filter(
            change__repository__installation=installation, skipped__gt=0
        )
        return cls.from_rows(
            polls.order_by("pk"), repository="change__repository", number="change__number"
        )
