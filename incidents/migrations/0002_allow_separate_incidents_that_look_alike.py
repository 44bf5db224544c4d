import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("incidents", "0001_initial"),
        ("pilots", "0005_require_bots"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="incident",
            name="fixed_incident_is_unique",
        ),
        migrations.RemoveConstraint(
            model_name="incident",
            name="unfixed_incident_is_unique",
        ),
        migrations.AddField(
            model_name="incident",
            name="ordinal",
            field=models.PositiveIntegerField(
                default=0,
                help_text="Tells apart separate incidents that have the same numbers or time.",
            ),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=models.UniqueConstraint(
                models.F("repository"),
                models.F("fix_pr"),
                django.db.models.functions.comparison.Coalesce("culprit_pr", 0),
                models.F("ordinal"),
                condition=models.Q(("fix_pr__isnull", False)),
                name="fixed_incident_is_unique",
                violation_error_message="This culprit is recorded for this fix already.",
            ),
        ),
        migrations.AddConstraint(
            model_name="incident",
            constraint=models.UniqueConstraint(
                models.F("repository"),
                models.F("occurred_at"),
                django.db.models.functions.comparison.Coalesce("culprit_pr", 0),
                models.F("ordinal"),
                condition=models.Q(("fix_pr__isnull", True)),
                name="unfixed_incident_is_unique",
                violation_error_message="This culprit is recorded for this time already.",
            ),
        ),
    ]
