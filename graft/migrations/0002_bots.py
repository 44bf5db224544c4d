import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("graft", "0001_initial"),
        ("pilots", "0005_require_bots"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="bot",
            field=models.ForeignKey(
                blank=True,
                help_text="Whose events an ingest token sends. If empty, its first batch settles that.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tokens",
                to="pilots.bot",
            ),
        ),
    ]
