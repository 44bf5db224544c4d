from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("graft", "0004_mark_reported_votes"),
    ]

    operations = [
        migrations.AddField(
            model_name="token",
            name="form_key",
            field=models.UUIDField(
                editable=False,
                help_text="Stops a resubmitted form making another.",
                null=True,
                unique=True,
            ),
        ),
    ]
