"""Webhook deliveries and background jobs. Their state is here, not in the queue's messages."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from pilots.lib.database import Choice, one_of
from pilots.models.teams import Installation


class Delivery(models.Model):
    """A webhook that arrived: its id and the ids that it named, never its body."""

    guid = models.CharField("delivery id", max_length=100, unique=True)
    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="deliveries", db_index=False, verbose_name="team"
    )
    event = models.CharField(max_length=100)
    repository_id = models.BigIntegerField(null=True, blank=True)
    number = models.PositiveIntegerField("pull request", null=True, blank=True)
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["installation", "received_at"], name="delivery_by_time")]

    def __str__(self) -> str:
        return self.guid


class JobState(Choice):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting", "Waiting to go on"
    DONE = "done"
    FAILED = "failed"


class Job(models.Model):
    """One request for background work, with its progress and outcome.

    Of the jobs that share a key, one may be under way and one queued. Further requests are merged
    into the queued one, so a burst of webhooks causes a single read.
    """

    installation = models.ForeignKey(
        Installation,
        models.CASCADE,
        related_name="jobs",
        null=True,
        blank=True,
        verbose_name="team",
    )
    kind = models.CharField(max_length=50)
    arguments = models.JSONField(default=dict, blank=True, help_text="Ids and dates only.")
    key = models.CharField(max_length=64)
    state = models.CharField(max_length=7, choices=JobState, default=JobState.QUEUED)
    checkpoint = models.JSONField(default=dict, blank=True, help_text="Where the next step starts.")
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True, blank=True)
    outcome = models.TextField(blank=True)
    cause = models.CharField(
        max_length=30, blank=True, default="", help_text="Why it is held up, or did not finish."
    )
    result = models.JSONField(default=dict, blank=True, help_text="Ids and counts only.")
    failures = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True, help_text="Its host and process id.")
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True, blank=True, help_text="Of the latest step.")
    finished_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["key"], condition=Q(state=JobState.QUEUED), name="one_job_queued"
            ),
            models.UniqueConstraint(
                fields=["key"],
                condition=Q(state__in=[JobState.RUNNING, JobState.WAITING]),
                name="one_job_under_way",
            ),
            one_of("state", JobState),
        ]
        indexes = [models.Index(fields=["state", "key"], name="job_by_state")]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    def show_progress(self, done: int, total: int | None) -> None:
        Job.objects.filter(pk=self.pk).update(done=done, total=total)


class Heartbeat(models.Model):
    """When a cluster last ran a job. Schedules cannot tell: a stuck cluster still advances them."""

    cluster = models.CharField(max_length=300, primary_key=True)
    beat_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.cluster


class UnfinishedPurge(models.Model):
    """A team's row counts from the start of its purge, so the receipt is right after a crash."""

    installation = models.OneToOneField(
        Installation, models.CASCADE, primary_key=True, related_name="+", verbose_name="team"
    )
    counts = models.JSONField()

    def __str__(self) -> str:
        return f"Purge of installation {self.installation_id}"
