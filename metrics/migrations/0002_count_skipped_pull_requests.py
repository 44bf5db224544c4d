from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("metrics", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="reviewtimerun",
            name="skipped",
            field=models.PositiveIntegerField(
                default=0,
                help_text="GitHub listed them but could not return them.",
                verbose_name="skipped pull requests",
            ),
        ),
    ]
