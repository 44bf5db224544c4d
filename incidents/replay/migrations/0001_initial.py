import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="ReplayRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pack", models.TextField(help_text="The name of the pack's folder.")),
                ("investigator", models.TextField()),
                ("label", models.CharField(blank=True, max_length=200)),
                ("started_at", models.DateTimeField(db_index=True)),
                ("total", models.PositiveIntegerField(verbose_name="incidents")),
                ("matched", models.PositiveIntegerField()),
                ("missed", models.PositiveIntegerField()),
                ("no_report", models.PositiveIntegerField()),
                ("not_run", models.PositiveIntegerField()),
                (
                    "outcome_only",
                    models.PositiveIntegerField(verbose_name="scored on outcome only"),
                ),
            ],
            options={
                "ordering": ["-started_at", "-id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("total__gt", 0)), name="replay_has_incidents"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ReplayResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField(verbose_name="incident")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("matched", "Matched"),
                            ("missed", "Missed"),
                            ("no_report", "No Report"),
                            ("not_run", "Not Run"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "outcome_only",
                    models.BooleanField(default=False, verbose_name="scored on outcome only"),
                ),
                ("attempts", models.PositiveSmallIntegerField(default=1)),
                ("matches", models.PositiveSmallIntegerField()),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="replay.replayrun",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
                "constraints": [
                    models.UniqueConstraint(fields=("run", "name"), name="one_result_per_incident"),
                    models.CheckConstraint(
                        condition=models.Q(
                            ("status__in", ["matched", "missed", "no_report", "not_run"])
                        ),
                        name="replayresult_status_is_known",
                    ),
                ],
            },
        ),
    ]
