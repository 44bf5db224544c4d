import uuid

import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("pilots", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Incident",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                (
                    "culprit_pr",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The number of the pull request that caused it. Empty until someone knows.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="culprit",
                    ),
                ),
                (
                    "fix_pr",
                    models.PositiveIntegerField(
                        blank=True,
                        help_text="The number of the pull request that fixed or reverted it.",
                        null=True,
                        validators=[django.core.validators.MinValueValidator(1)],
                        verbose_name="fix",
                    ),
                ),
                (
                    "occurred_at",
                    models.DateTimeField(help_text="It counts in the window that holds this time."),
                ),
                (
                    "severity",
                    models.PositiveSmallIntegerField(
                        blank=True,
                        help_text="From 1, the worst, to 4.",
                        null=True,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(4),
                        ],
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("manual", "Entered"), ("label", "Found by its label")],
                        default="manual",
                        max_length=6,
                    ),
                ),
                (
                    "removed_at",
                    models.DateTimeField(
                        blank=True, help_text="Once set, it is left out.", null=True
                    ),
                ),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="incidents",
                        to="pilots.repository",
                    ),
                ),
            ],
            options={
                "verbose_name": "escaped defect",
                "ordering": ["-occurred_at", "repository_id", "fix_pr", "culprit_pr"],
                "indexes": [
                    models.Index(fields=["repository", "occurred_at"], name="incident_by_time")
                ],
                "constraints": [
                    models.UniqueConstraint(
                        models.F("repository"),
                        models.F("fix_pr"),
                        django.db.models.functions.comparison.Coalesce("culprit_pr", 0),
                        condition=models.Q(("fix_pr__isnull", False)),
                        name="fixed_incident_is_unique",
                        violation_error_message="This culprit is recorded for this fix already.",
                    ),
                    models.UniqueConstraint(
                        models.F("repository"),
                        models.F("occurred_at"),
                        django.db.models.functions.comparison.Coalesce("culprit_pr", 0),
                        condition=models.Q(("fix_pr__isnull", True)),
                        name="unfixed_incident_is_unique",
                        violation_error_message="This culprit is recorded for this time already.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("culprit_pr", models.F("fix_pr")), _negated=True),
                        name="incident_is_not_its_own_fix",
                        violation_error_message="A pull request cannot be its own fix.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("severity__range", (1, 4))),
                        name="incident_severity_is_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("source__in", ["manual", "label"])),
                        name="incident_source_is_known",
                    ),
                ],
            },
        ),
    ]
