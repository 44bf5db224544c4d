from typing import Any

from django.db import migrations, models

import pilots.lib.names


def fill_keys(apps: Any, schema_editor: Any) -> None:
    pilots.lib.names.fill_name_keys(apps.get_model("pilots", "ModelPrice"), "model")


class Migration(migrations.Migration):
    dependencies = [
        ("pilots", "0007_index_polls"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="modelprice",
            name="model_price_is_unique",
        ),
        migrations.AddField(
            model_name="modelprice",
            name="name_key",
            field=pilots.lib.names.NameKey("model"),
        ),
        migrations.RunPython(fill_keys, migrations.RunPython.noop),
        migrations.AddConstraint(
            model_name="modelprice",
            constraint=models.UniqueConstraint(fields=("name_key",), name="model_price_is_unique"),
        ),
    ]
