from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("metrics", "0002_count_skipped_pull_requests"),
    ]

    operations = [
        migrations.AddField(
            model_name="reviewtimepr",
            name="never_ready",
            field=models.BooleanField(default=False, help_text="It was only ever a draft."),
        ),
    ]
