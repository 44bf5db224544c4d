from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pilots", "0011_record_causes_and_remedies"),
    ]

    operations = [
        migrations.AlterField(
            model_name="card",
            name="head_sha",
            field=models.CharField(blank=True, max_length=200, verbose_name="head SHA"),
        ),
        migrations.AlterField(
            model_name="change",
            name="head_sha",
            field=models.CharField(blank=True, max_length=200, verbose_name="head SHA"),
        ),
        migrations.AlterField(
            model_name="policyverdict",
            name="head_sha",
            field=models.CharField(max_length=200, verbose_name="head SHA"),
        ),
    ]
