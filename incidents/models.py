"""Escaped defects: merged pull requests that turned out to break something."""

import uuid
from typing import Self

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce

from pilots.lib.database import Choice, one_of
from pilots.lib.errors import NotFound
from pilots.lib.window import today
from pilots.models import Repository

SEVERITIES = range(1, 5)


class IncidentSource(Choice):
    MANUAL = "manual", "Entered"
    LABEL = "label", "Found by its label"


class IncidentQuerySet(models.QuerySet["Incident"]):
    def counted(self) -> Self:
        """The incidents that nobody has removed."""
        return self.filter(removed_at__isnull=True)

    def by_id(self, incident_id: uuid.UUID) -> "Incident":
        try:
            return self.select_related("repository").get(pk=incident_id)
        except Incident.DoesNotExist:
            raise NotFound(f"unknown incident {incident_id}") from None


class Incident(models.Model):
    """One escaped defect. It names pull requests by number: a culprit may predate the pilot.

    A removed incident keeps its row, or the next sync would find its label and bring it back.
    """

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    repository = models.ForeignKey(
        Repository, models.CASCADE, related_name="incidents", db_index=False
    )
    culprit_pr = models.PositiveIntegerField(
        "culprit",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="The number of the pull request that caused it. Empty until someone knows.",
    )
    fix_pr = models.PositiveIntegerField(
        "fix",
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="The number of the pull request that fixed or reverted it.",
    )
    occurred_at = models.DateTimeField(help_text="It counts in the window that holds this time.")
    severity = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(SEVERITIES[0]), MaxValueValidator(SEVERITIES[-1])],
        help_text="From 1, the worst, to 4.",
    )
    source = models.CharField(max_length=6, choices=IncidentSource, default=IncidentSource.MANUAL)
    ordinal = models.PositiveIntegerField(
        default=0, help_text="Tells apart separate incidents that have the same numbers or time."
    )
    removed_at = models.DateTimeField(null=True, blank=True, help_text="Once set, it is left out.")

    objects = IncidentQuerySet.as_manager()

    class Meta:
        verbose_name = "escaped defect"
        ordering = ["-occurred_at", "repository_id", "fix_pr", "culprit_pr"]
        constraints = [
            models.UniqueConstraint(
                "repository",
                "fix_pr",
                Coalesce("culprit_pr", 0),
                "ordinal",
                condition=Q(fix_pr__isnull=False),
                name="fixed_incident_is_unique",
                violation_error_message="This culprit is recorded for this fix already.",
            ),
            models.UniqueConstraint(
                "repository",
                "occurred_at",
                Coalesce("culprit_pr", 0),
                "ordinal",
                condition=Q(fix_pr__isnull=True),
                name="unfixed_incident_is_unique",
                violation_error_message="This culprit is recorded for this time already.",
            ),
            models.CheckConstraint(
                condition=~Q(culprit_pr=F("fix_pr")),
                name="incident_is_not_its_own_fix",
                violation_error_message="A pull request cannot be its own fix.",
            ),
            models.CheckConstraint(
                condition=Q(severity__range=(SEVERITIES[0], SEVERITIES[-1])),
                name="incident_severity_is_known",
            ),
            one_of("source", IncidentSource),
        ]
        indexes = [models.Index(fields=["repository", "occurred_at"], name="incident_by_time")]

    def __str__(self) -> str:
        if self.culprit_pr:
            return f"Defect in #{self.culprit_pr}"
        if self.fix_pr:
            return f"Defect fixed by #{self.fix_pr}"
        return f"Defect of {self.occurred_at:%Y-%m-%d}"

    @property
    def counts_from_tomorrow(self) -> bool:
        """Whether it is dated today, which a report leaves out by default."""
        return self.occurred_at.date() == today()

    def fill_from(self, report: "Incident") -> None:
        """Copy the pull request numbers that this row lacks."""
        self.culprit_pr = self.culprit_pr or report.culprit_pr
        self.fix_pr = self.fix_pr or report.fix_pr
