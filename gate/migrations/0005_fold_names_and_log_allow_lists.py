from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import pilots.lib.names


def fill_keys(apps: Any, schema_editor: Any) -> None:
    pilots.lib.names.fill_name_keys(apps.get_model("gate", "AllowList"), "name")
    pilots.lib.names.fill_name_keys(apps.get_model("gate", "Pilot"), "name")


class Migration(migrations.Migration):
    dependencies = [
        ("gate", "0004_pilot_bot_and_end"),
        ("pilots", "0008_fold_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="AllowListChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "added",
                    models.JSONField(default=list, help_text="Each as login:id, or as a user id."),
                ),
                ("removed", models.JSONField(default=list)),
                (
                    "changed_by",
                    models.CharField(
                        help_text="A name, which outlives the account.", max_length=300
                    ),
                ),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "verbose_name": "allow-list change",
                "ordering": ["-pk"],
            },
        ),
        migrations.RemoveConstraint(
            model_name="allowlist",
            name="allow_list_is_unique",
        ),
        migrations.RemoveConstraint(
            model_name="pilot",
            name="pilot_is_unique",
        ),
        migrations.AddField(
            model_name="allowlist",
            name="name_key",
            field=pilots.lib.names.NameKey("name"),
        ),
        migrations.AddField(
            model_name="pilot",
            name="name_key",
            field=pilots.lib.names.NameKey("name"),
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="allowlist",
            constraint=models.UniqueConstraint(fields=("name_key",), name="allow_list_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="pilot",
            constraint=models.UniqueConstraint(fields=("name_key",), name="pilot_is_unique"),
        ),
        migrations.AddField(
            model_name="allowlistchange",
            name="allow_list",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="changes",
                to="gate.allowlist",
            ),
        ),
        migrations.AddField(
            model_name="allowlistchange",
            name="installation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="pilots.installation",
                verbose_name="team",
            ),
        ),
    ]
