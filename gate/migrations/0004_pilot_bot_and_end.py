from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0003_saved_report_wording"),
        ("pilots", "0005_require_bots"),
    ]

    operations = [
        migrations.AddField(
            model_name="pilot",
            name="bot",
            field=models.SlugField(
                blank=True,
                db_index=False,
                help_text="Empty means the only one with cards.",
                max_length=100,
            ),
        ),
        migrations.AddField(
            model_name="pilot",
            name="until",
            field=models.DateField(
                blank=True,
                help_text="Empty while it is still running.",
                null=True,
                verbose_name="up to, not including",
            ),
        ),
        migrations.AddConstraint(
            model_name="pilot",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("until", None), ("until__gt", models.F("since")), _connector="OR"
                ),
                name="pilot_ends_after_it_starts",
                violation_error_message="A pilot must end after its start date.",
            ),
        ),
    ]
