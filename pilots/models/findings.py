"""Review threads and what became of them: ids, times and flags, with no text, path or person."""

from django.db import models

from pilots.findings.outcomes import (
    FindingResponse,
    Judgement,
    ResolvedBy,
    Severity,
    outcome_of,
    pull_state,
)
from pilots.lib.database import one_of
from pilots.models.bots import Bot
from pilots.models.changes import Change


class Finding(models.Model):
    """A review thread on a pull request's diff, started by a bot or by a reviewer."""

    change = models.ForeignKey(
        Change, models.CASCADE, related_name="findings", db_index=False, verbose_name="pull request"
    )
    key = models.CharField(max_length=200)
    bot = models.ForeignKey(
        Bot,
        models.CASCADE,
        related_name="findings",
        null=True,
        blank=True,
        db_index=False,
        help_text="Empty for a person's.",
    )
    posted_at = models.DateTimeField()
    severity = models.CharField(max_length=6, choices=Severity, blank=True)
    lines_changed = models.BooleanField(null=True, blank=True)
    response = models.CharField(max_length=12, choices=FindingResponse, blank=True)
    resolved_by = models.CharField(max_length=6, choices=ResolvedBy, blank=True)
    place = models.PositiveIntegerField(
        null=True, blank=True, help_text="Shared by a pull request's findings on the same lines."
    )
    watched = models.BooleanField(default=False, help_text="Read from GitHub, not imported.")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["change", "key"], name="finding_is_unique"),
            one_of("severity", Severity, blank=True),
            one_of("response", FindingResponse, blank=True),
            one_of("resolved_by", ResolvedBy, blank=True),
        ]
        indexes = [models.Index(fields=["bot", "change"], name="finding_by_bot")]

    def __str__(self) -> str:
        return f"Finding {self.key}"

    @property
    def comment_id(self) -> int | None:
        """The id of its first comment on GitHub. None if imported: such a key may be anything."""
        return int(self.key) if self.watched and self.key.isdecimal() else None

    @property
    def explained(self) -> Judgement:
        """Its outcome, and the reason for it."""
        state = pull_state(self.change.merged_at, self.change.closed_at)
        return outcome_of(state, self.lines_changed, self.response, self.resolved_by)


class ThreadPoll(models.Model):
    """When and how a pull request's review threads were last read."""

    change = models.OneToOneField(
        Change,
        models.CASCADE,
        primary_key=True,
        related_name="thread_poll",
        verbose_name="pull request",
    )
    polled_at = models.DateTimeField(
        null=True, blank=True, help_text="When its threads were last listed."
    )
    fingerprint = models.CharField(max_length=32, blank=True, help_text="Of that listing.")
    comment_ids = models.JSONField(
        default=list, blank=True, help_text="The node id of each finding's first comment."
    )
    thumbs = models.CharField(max_length=32, blank=True, help_text="A digest of their reactions.")
    bots_digest = models.CharField(
        max_length=32, blank=True, help_text="Of the team's bots, which decide each thread's owner."
    )
    skipped = models.PositiveIntegerField(default=0, help_text="Threads that could not be read.")

    class Meta:
        verbose_name = "poll of threads"
        verbose_name_plural = "polls of threads"

    def __str__(self) -> str:
        return f"Threads of pull request {self.change_id}"
