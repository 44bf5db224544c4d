"""Models of teams and their repositories. GitHub's ids are the keys, because names change."""

from collections.abc import Collection
from datetime import datetime
from typing import Self

from django.db import models
from django.utils import timezone

from pilots.lib.database import Choice, one_of
from pilots.lib.errors import NotFound, UsageError


class InstallationState(Choice):
    ACTIVE = "active"
    SUSPENDED = "suspended"
    DELETED = "deleted"


class RepositorySelection(Choice):
    SELECTED = "selected"
    ALL = "all"


class InstallationQuerySet(models.QuerySet["Installation"]):
    def real(self) -> Self:
        """All but the made-up teams of the demo."""
        return self.filter(made_up=False)

    def enrolled(self) -> Self:
        """The teams whose data may be stored."""
        return self.filter(enrolled_at__isnull=False, purge_started_at__isnull=True)

    def not_enrolled(self) -> Self:
        """The teams that have only installed the App."""
        return self.filter(enrolled_at=None)

    def enrolled_or_leaving(self) -> Self:
        """The enrolled teams, and those that were until their purge began."""
        return self.exclude(enrolled_at=None)

    def being_purged(self) -> Self:
        return self.exclude(purge_started_at=None)

    def live_or_suspended(self) -> Self:
        return self.enrolled().real().exclude(state=InstallationState.DELETED)

    def live(self) -> Self:
        """The teams that may be read from GitHub."""
        return self.live_or_suspended().filter(state=InstallationState.ACTIVE)

    def enrol(self) -> None:
        """Enrol these teams. One that has enrolled before keeps its date."""
        self.not_enrolled().update(enrolled_at=timezone.now())

    def by_id(self, installation_id: int) -> "Installation":
        return self.by_ids([installation_id])[0]

    def by_ids(self, ids: Collection[int]) -> list["Installation"]:
        """The teams with these ids, in id order. Raises `NotFound` if one is not among them."""
        teams = list(self.filter(pk__in=ids).order_by("pk"))
        if unknown := set(ids) - {team.pk for team in teams}:
            raise NotFound(f"unknown installation {min(unknown)}")
        return teams


class Installation(models.Model):
    """A team: one installation of the GitHub App. Every row about the team cascades from it."""

    id = models.BigIntegerField("installation id", primary_key=True)
    account = models.CharField(max_length=200)
    state = models.CharField(
        max_length=9, choices=InstallationState, default=InstallationState.ACTIVE
    )
    repository_selection = models.CharField(max_length=8, choices=RepositorySelection, blank=True)
    permissions = models.JSONField(
        null=True, blank=True, help_text="As GitHub last reported them; unknown until it has."
    )
    made_up = models.BooleanField(default=False, help_text="Demo data, which is never synced.")
    enrolled_at = models.DateTimeField(
        null=True, blank=True, help_text="Anyone can install the App. Nothing is read before this."
    )
    synced_at = models.DateTimeField(null=True, blank=True, help_text="The last complete sync.")
    swept_at = models.DateTimeField(null=True, blank=True, help_text="The last complete sweep.")
    first_event_at = models.DateTimeField(
        null=True, blank=True, help_text="When its bot first used the events API."
    )
    purge_started_at = models.DateTimeField(null=True, blank=True)
    batch_sizes = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Learnt from GitHub's time-outs."
    )

    objects = InstallationQuerySet.as_manager()

    class Meta:
        verbose_name = "team"
        ordering = ["account", "id"]
        constraints = [
            one_of("state", InstallationState),
            one_of("repository_selection", RepositorySelection, blank=True),
        ]

    def __str__(self) -> str:
        return f"{self.account} (made up)" if self.made_up else self.account

    @property
    def has_enrolled(self) -> bool:
        """Whether it was ever enrolled. This stays true while it is being purged."""
        return self.enrolled_at is not None

    @property
    def is_being_purged(self) -> bool:
        return self.purge_started_at is not None

    def require_enrolled(self) -> None:
        """Raise `UsageError`, naming the cause, unless `objects.enrolled()` holds this team."""
        if self.is_being_purged:
            raise UsageError(f"installation {self.pk} is being purged")
        if not self.has_enrolled:
            raise UsageError(f"installation {self.pk} is not enrolled: run `graft pilot enrol`")

    @property
    def is_active_on_github(self) -> bool:
        return self.state == InstallationState.ACTIVE and not self.made_up

    def require_real(self) -> None:
        """Raise `UsageError` unless the team is enrolled and not made up. It may be suspended."""
        if self.made_up:
            raise UsageError(f"installation {self.pk} is made up, and is never read from GitHub")
        self.require_enrolled()

    def require_live(self) -> None:
        """Raise `UsageError`, naming the cause, unless `objects.live()` holds this team."""
        self.require_real()
        if self.state != InstallationState.ACTIVE:
            raise UsageError(f"installation {self.pk} is {self.state} on GitHub")


class RepositoryQuerySet(models.QuerySet["Repository"]):
    def active(self) -> Self:
        return self.filter(removed_at__isnull=True)

    def by_name(self, full_name: str) -> "Repository":
        """The repository that has this name now or, if none has, the one that had it."""
        full_name = full_name.strip()
        current = self.filter(full_name__iexact=full_name)
        former = self.filter(former_names__full_name=full_name.lower())
        for candidates in (current.active(), current, former):
            match list(candidates[:2]):
                case [repository]:
                    return repository
                case [_, _]:
                    raise UsageError(f"more than one repository has had the name {full_name}")
        raise NotFound(f"unknown repository {full_name}")


class Repository(models.Model):
    """A repository. Its history goes with it when it moves to another enrolled team."""

    id = models.BigIntegerField("repository id", primary_key=True)
    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="repositories", verbose_name="team"
    )
    full_name = models.CharField("name", max_length=200)
    default_branch = models.CharField(max_length=200, blank=True)
    removed_at = models.DateTimeField(null=True, blank=True)
    synced_through = models.DateTimeField(
        null=True, blank=True, help_text="Every pull request changed before this has been listed."
    )
    listing = models.JSONField(
        default=dict, blank=True, editable=False, help_text="Where an interrupted sync goes on."
    )
    policy_valid_at = models.DateTimeField(
        null=True, blank=True, editable=False, help_text="When a sync saw a mended policy file."
    )

    objects = RepositoryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "repositories"
        ordering = ["full_name", "id"]

    def __str__(self) -> str:
        return self.full_name

    @property
    def synced_from(self) -> datetime | None:
        """The earliest time that its syncs cover, or None before the first sync."""
        horizon = self.listing.get("horizon")
        return datetime.fromisoformat(horizon) if horizon else None


class FormerName(models.Model):
    """A repository's earlier name, in lower case. Old text on GitHub still uses it."""

    repository = models.ForeignKey(
        Repository, models.CASCADE, related_name="former_names", db_index=False
    )
    full_name = models.CharField("name", max_length=200)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["repository", "full_name"], name="former_name_is_unique"
            )
        ]

    def __str__(self) -> str:
        return self.full_name


class PurgeReceipt(models.Model):
    """The record of a purge: the team's id, how many rows were deleted, and when."""

    installation_id = models.BigIntegerField(db_index=True)
    counts = models.JSONField()
    purged_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-purged_at"]

    def __str__(self) -> str:
        return f"Purge of installation {self.installation_id}"
