"""What is known to be missing from a team's imported data."""

from django.db import models
from django.utils import timezone

from pilots.models.teams import Installation


class UnfinishedImport(models.Model):
    """An import that has begun to store a team's records. It is deleted when the import ends."""

    installation = models.ForeignKey(
        Installation, models.CASCADE, related_name="+", db_index=False, verbose_name="team"
    )
    sha256 = models.CharField(max_length=64, help_text="Of the file's records.")
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["installation", "sha256"], name="unfinished_import_is_unique"
            )
        ]

    def __str__(self) -> str:
        return f"Import begun at {self.started_at:%Y-%m-%d %H:%M}"


class ExportedDays(models.Model):
    """The days that another console had collected in full when it exported the team."""

    installation = models.OneToOneField(
        Installation, models.CASCADE, primary_key=True, related_name="+", verbose_name="team"
    )
    since = models.DateField()
    until = models.DateField(help_text="Not included.")
    threads_until = models.DateField(
        null=True, blank=True, help_text="Set if review threads are complete to another day."
    )

    class Meta:
        verbose_name_plural = "exported days"

    def __str__(self) -> str:
        return f"{self.since} to {self.until}"
