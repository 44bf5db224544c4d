from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0008_withdraw_saved_results"),
    ]

    operations = [
        migrations.AddField(
            model_name="audit",
            name="closed",
            field=models.BooleanField(
                default=False, help_text="Graders are no longer offered it. Its grades still count."
            ),
        ),
    ]
