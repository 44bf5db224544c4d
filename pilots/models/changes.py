"""Pull requests and their reviewers: ids and times, and none of their text."""

from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce, Lower
from django.db.models.lookups import In
from django.utils import timezone

from pilots.lib.database import Choice, SnapshotOnly, one_of
from pilots.models.teams import Repository

NEEDS_READ = Q(author_id__isnull=True) | Q(read_due_at__isnull=False)
"""Matches the pull requests that were never read from GitHub, or are queued to be read again."""
POLLED = Coalesce("polled_at", "opened_at", "seen_at")
"""The time up to which a pull request's reactions are known."""
QUALIFIES = Q(role_unknown=True) | Q(asked_at__isnull=False)
"""Matches the reviewers whose votes count if they have the triage role or higher."""


def by_counted_author(login_field: str = "author_login") -> Q:
    """The filter that leaves out `GRAFT_METRICS_EXCLUDED_AUTHORS`."""
    excluded = sorted(settings.GRAFT_METRICS_EXCLUDED_AUTHORS)
    return ~Q(In(Lower(login_field), excluded)) if excluded else Q()


def in_repositories(change_field: str, repositories: Collection[int] | QuerySet[Any]) -> Q:
    """Filter for rows whose pull request is in these repositories. Raises outside a `snapshot`.

    If no other repository exists the filter is dropped, which is safe only within a snapshot.
    """
    guard = Q(SnapshotOnly())
    if not Repository.objects.exclude(pk__in=repositories).exists():
        return guard
    # A subquery has SQLite visit rows in stored order, in half the time of a join.
    return guard & Q(**{f"{change_field}__in": Change.objects.filter(repository__in=repositories)})


class AuthorKind(Choice):
    AGENT = "agent"
    HUMAN = "human"


class Change(models.Model):
    """A pull request. It has no author until it is first read from GitHub."""

    repository = models.ForeignKey(
        Repository, models.CASCADE, related_name="changes", db_index=False
    )
    number = models.PositiveIntegerField()
    author_id = models.BigIntegerField(null=True, blank=True)
    author_login = models.CharField(max_length=200, blank=True)
    author_kind = models.CharField(
        "provenance", max_length=5, choices=AuthorKind, blank=True, help_text="Empty if unknown."
    )
    head_sha = models.CharField("head SHA", max_length=200, blank=True)
    opened_at = models.DateTimeField(null=True, blank=True)
    merged_at = models.DateTimeField(null=True, blank=True)
    closed_at = models.DateTimeField(null=True, blank=True)
    never_ready = models.BooleanField(
        db_default=False, default=False, help_text="A draft that has never been ready for review."
    )
    seen_at = models.DateTimeField(
        default=timezone.now, help_text="Stands in for the opening time until that is known."
    )
    read_due_at = models.DateTimeField(
        null=True, blank=True, help_text="Set while there is news on GitHub that has not been read."
    )
    read_at = models.DateTimeField(
        "last read", null=True, blank=True, help_text="When the latest attempt to read it began."
    )
    polled_at = models.DateTimeField(
        "last polled", null=True, blank=True, help_text="When its reactions were last read."
    )
    updated_at = models.DateTimeField(
        "last changed",
        null=True,
        blank=True,
        help_text="On GitHub. Empty unless it was read whole.",
    )
    timed_out = models.BooleanField(
        default=False, db_default=False, help_text="GitHub took too long over it when last asked."
    )
    edits_read = models.TextField(
        default="",
        db_default="",
        editable=False,
        help_text="A fingerprint of each comment whose edit history has been read.",
    )

    class Meta:
        verbose_name = "pull request"
        constraints = [
            models.UniqueConstraint(fields=["repository", "number"], name="change_is_unique"),
            models.CheckConstraint(
                condition=Q(author_id__isnull=True) | Q(opened_at__isnull=False),
                name="change_with_author_was_opened",
            ),
            one_of("author_kind", AuthorKind, blank=True),
        ]
        indexes = [
            models.Index(fields=["repository"], condition=NEEDS_READ, name="change_owed_a_read"),
            models.Index("repository", POLLED, name="change_by_poll"),
        ]

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"


class Reviewer(models.Model):
    """Someone who was asked to review, or did. Verification is never revoked."""

    change = models.ForeignKey(
        Change,
        models.CASCADE,
        related_name="reviewers",
        db_index=False,
        verbose_name="pull request",
    )
    user_id = models.BigIntegerField()
    verified = models.BooleanField(default=False)
    role_unknown = models.BooleanField(
        default=False,
        db_default=False,
        help_text="Their role decides, and GitHub has not been asked or would not say.",
    )
    asked_at = models.DateTimeField("role last asked", null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["change", "user_id"], name="reviewer_is_unique")
        ]
        indexes = [
            models.Index(fields=["change"], condition=Q(role_unknown=True), name="role_is_unknown")
        ]

    def __str__(self) -> str:
        return f"User {self.user_id}"
