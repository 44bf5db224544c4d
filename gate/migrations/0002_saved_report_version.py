from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="savedreport",
            name="version",
            field=models.PositiveSmallIntegerField(
                default=0, editable=False, help_text="How many upgrades its document already has."
            ),
        ),
    ]
