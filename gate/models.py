"""Allow-lists, pilots and saved results. Each spans teams, so `purge_steps` removes one's part."""

from django.db import models
from django.utils import timezone

import gate.audit.models  # noqa: F401  (part of this app)
from pilots.lib.database import Choice, one_of
from pilots.lib.names import NameKey, require_unused_name
from pilots.models import Installation


class AllowList(models.Model):
    """People whose votes count although they are no verified reviewer of the pull request."""

    name = models.CharField(max_length=200)
    name_key = NameKey("name")

    class Meta:
        verbose_name = "allow-list"
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["name_key"], name="allow_list_is_unique")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        require_unused_name(self, "name", "An allow-list has this name already.")


class AllowListEntry(models.Model):
    """One person, listed for one team. It lets only their votes in that team count."""

    allow_list = models.ForeignKey(
        AllowList, models.CASCADE, related_name="entries", db_index=False
    )
    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="allow_list_entries", verbose_name="team"
    )
    user_id = models.BigIntegerField()
    login = models.CharField(max_length=200, blank=True, help_text="A label. Only the id matches.")

    class Meta:
        verbose_name = "allow-list entry"
        verbose_name_plural = "allow-list entries"
        constraints = [
            models.UniqueConstraint(
                fields=["allow_list", "installation", "user_id"], name="allow_list_entry_is_unique"
            )
        ]

    def __str__(self) -> str:
        return f"{self.login}:{self.user_id}" if self.login else str(self.user_id)


class AllowListChange(models.Model):
    """Who one save added to and removed from a team's part of a list.

    The admin's own history cannot hold this, because it must go when the team is purged.
    """

    allow_list = models.ForeignKey(AllowList, models.CASCADE, related_name="changes")
    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="+", verbose_name="team"
    )
    added = models.JSONField(default=list, help_text="Each as login:id, or as a user id.")
    removed = models.JSONField(default=list)
    changed_by = models.CharField(max_length=300, help_text="A name, which outlives the account.")
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "allow-list change"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Change to {self.allow_list}"


class TeamBy(Choice):
    INSTALLATION = "installation", "Each installation"
    REPOSITORY = "repository", "Each repository"


class Pilot(models.Model):
    """A named set of options for a gate report: its teams, window, bot and allow-list."""

    name = models.CharField(max_length=200)
    name_key = NameKey("name")
    teams = models.ManyToManyField(Installation, related_name="pilots")
    since = models.DateField("start date", help_text="Votes count from this day, in UTC.")
    until = models.DateField(
        "up to, not including", null=True, blank=True, help_text="Empty while it is still running."
    )
    bot = models.SlugField(
        max_length=100, blank=True, db_index=False, help_text="Empty means the only one with cards."
    )
    allow_list = models.ForeignKey(
        AllowList,
        models.RESTRICT,
        related_name="pilots",
        null=True,
        blank=True,
        verbose_name="allow-list",
    )
    team_by = models.CharField(
        "count as a team",
        max_length=12,
        choices=TeamBy,
        default=TeamBy.INSTALLATION,
        help_text="The gate needs two teams. Those in one organisation share an installation.",
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["name_key"], name="pilot_is_unique"),
            one_of("team_by", TeamBy),
            models.CheckConstraint(
                condition=models.Q(until=None) | models.Q(until__gt=models.F("since")),
                name="pilot_ends_after_it_starts",
                violation_error_message="A pilot must end after its start date.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        require_unused_name(self, "name", "A pilot has this name already.")


class SavedDocument(models.Model):
    """A result as it stood when a decision was made. Only a purge changes its figures."""

    document = models.JSONField(editable=False)
    version = models.PositiveSmallIntegerField(
        default=0, editable=False, help_text="How many upgrades its document already has."
    )
    wording = models.JSONField(
        default=dict, editable=False, help_text="Its sentences and Markdown, as they were saved."
    )
    note = models.CharField(max_length=200, blank=True, help_text="What was decided.")
    saved_by = models.CharField(max_length=300, help_text="A name, which outlives the account.")
    saved_at = models.DateTimeField(default=timezone.now)
    form_key = models.UUIDField(
        null=True, unique=True, editable=False, help_text="Of the form that saved it, to save once."
    )
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    withdrawn_by = models.CharField(max_length=300, blank=True)
    withdrawal_reason = models.CharField(max_length=200, blank=True)

    class Meta:
        abstract = True
        ordering = ["-saved_at", "-pk"]


class SavedReport(SavedDocument):
    teams = models.ManyToManyField(Installation, related_name="saved_reports")

    def __str__(self) -> str:
        return f"Report saved on {self.saved_at:%Y-%m-%d}"


class SavedComparison(SavedDocument):
    teams = models.ManyToManyField(Installation, related_name="saved_comparisons")
    repository_teams = models.JSONField(
        default=dict, editable=False, help_text="Each repository's team, by its name as saved."
    )

    def __str__(self) -> str:
        return f"Comparison saved on {self.saved_at:%Y-%m-%d}"
