"""The daily rollup's table. A range's counts are the sum of its days."""

from django.db import models

from pilots.models import Repository


class DailyCounts(models.Model):
    """What happened in one repository on one UTC day."""

    repository = models.ForeignKey(
        Repository, models.CASCADE, related_name="daily_counts", db_index=False
    )
    day = models.DateField(db_index=True, help_text="In UTC.")
    rollup_version = models.PositiveSmallIntegerField(
        help_text="The version of the rules by which it was counted."
    )
    counts = models.JSONField()

    class Meta:
        verbose_name = verbose_name_plural = "daily counts"
        constraints = [
            models.UniqueConstraint(fields=["repository", "day"], name="daily_counts_are_unique")
        ]

    def __str__(self) -> str:
        return f"{self.repository} on {self.day}"
