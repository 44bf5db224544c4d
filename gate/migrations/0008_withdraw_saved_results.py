from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0007_audits"),
    ]

    operations = [
        migrations.AddField(
            model_name="savedcomparison",
            name="form_key",
            field=models.UUIDField(
                editable=False,
                help_text="Of the form that saved it, to save once.",
                null=True,
                unique=True,
            ),
        ),
        migrations.AddField(
            model_name="savedcomparison",
            name="withdrawal_reason",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="savedcomparison",
            name="withdrawn_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="savedcomparison",
            name="withdrawn_by",
            field=models.CharField(blank=True, max_length=300),
        ),
        migrations.AddField(
            model_name="savedreport",
            name="form_key",
            field=models.UUIDField(
                editable=False,
                help_text="Of the form that saved it, to save once.",
                null=True,
                unique=True,
            ),
        ),
        migrations.AddField(
            model_name="savedreport",
            name="withdrawal_reason",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="savedreport",
            name="withdrawn_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="savedreport",
            name="withdrawn_by",
            field=models.CharField(blank=True, max_length=300),
        ),
    ]
