"""Recorded replays: statuses and counts, never a cause, a reason or a path."""

from django.db import models

from incidents.replay.status import Status, describe_status
from pilots.lib.database import one_of
from pilots.lib.stats import Interval, wilson


class ReplayRun(models.Model):
    """One `graft_pilot_run --record`."""

    pack = models.TextField(help_text="The name of the pack's folder.")
    investigator = models.TextField()
    label = models.CharField(max_length=200, blank=True)
    started_at = models.DateTimeField(db_index=True)
    total = models.PositiveIntegerField("incidents")
    matched = models.PositiveIntegerField()
    missed = models.PositiveIntegerField()
    no_report = models.PositiveIntegerField()
    not_run = models.PositiveIntegerField()
    outcome_only = models.PositiveIntegerField("scored on outcome only")

    class Meta:
        ordering = ["-started_at", "-id"]
        constraints = [
            models.CheckConstraint(condition=models.Q(total__gt=0), name="replay_has_incidents")
        ]

    def __str__(self) -> str:
        return f"{self.label or self.investigator} on {self.pack}, {self.started_at:%Y-%m-%d %H:%M}"

    @property
    def match_rate(self) -> float:
        return self.matched / self.total

    @property
    def interval(self) -> Interval:
        return wilson(self.matched, self.total)


class ReplayResult(models.Model):
    """One incident's result in one run."""

    run = models.ForeignKey(ReplayRun, models.CASCADE, related_name="results", db_index=False)
    name = models.TextField("incident")
    status = models.CharField(max_length=20, choices=Status)
    outcome_only = models.BooleanField("scored on outcome only", default=False)
    attempts = models.PositiveSmallIntegerField(default=1)
    matches = models.PositiveSmallIntegerField()

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["run", "name"], name="one_result_per_incident"),
            one_of("status", Status),
        ]

    def __str__(self) -> str:
        return f"{self.name}: {self.status_text}"

    @property
    def status_text(self) -> str:
        return describe_status(
            Status(self.status),
            outcome_only=self.outcome_only,
            matches=self.matches,
            attempts=self.attempts,
        )
