"""Recorded replays: statuses, kinds of miss and counts, and nothing that gives an answer away."""

from django.db import models

from incidents.replay.significance import BaselineScore, best_baseline
from incidents.replay.status import MissKind, Status, describe_status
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
    sandboxed = models.BooleanField(null=True, help_text="Empty if no command was run.")
    # The rest is empty for a run that release 0.1.0 recorded.
    with_files = models.PositiveIntegerField("incidents that cite a file", null=True)
    first_file_right = models.PositiveIntegerField("right at the first file", null=True)
    confidently_wrong = models.PositiveIntegerField(null=True)
    abstained = models.PositiveIntegerField(null=True)
    baselines = models.JSONField(default=list)
    results_path = models.TextField(blank=True, help_text="On the machine that ran the replay.")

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

    @property
    def baseline_scores(self) -> list[BaselineScore]:
        return list(map(BaselineScore.model_validate, self.baselines))

    @property
    def best_baseline(self) -> BaselineScore | None:
        return best_baseline(self.baseline_scores)


class ReplayResult(models.Model):
    """One incident's result in one run."""

    run = models.ForeignKey(ReplayRun, models.CASCADE, related_name="results", db_index=False)
    name = models.TextField("incident")
    status = models.CharField(max_length=20, choices=Status)
    outcome_only = models.BooleanField("scored on outcome only", default=False)
    attempts = models.PositiveSmallIntegerField(default=1)
    matches = models.PositiveSmallIntegerField()
    miss_kinds = models.JSONField(default=list)
    seconds = models.FloatField(null=True)
    tokens = models.PositiveBigIntegerField(null=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["run", "name"], name="one_result_per_incident"),
            one_of("status", Status),
        ]

    def __str__(self) -> str:
        return f"{self.name}: {self.status_text}"

    @property
    def miss_labels(self) -> list[str]:
        return [MissKind(kind).label for kind in self.miss_kinds]

    @property
    def status_text(self) -> str:
        return describe_status(
            Status(self.status),
            outcome_only=self.outcome_only,
            matches=self.matches,
            attempts=self.attempts,
        )
