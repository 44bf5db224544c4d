"""An ingest token sends the events of the bot that its team's cards now belong to."""

from typing import Any

from django.db import migrations


def tie_tokens(apps: Any, schema_editor: Any) -> None:
    bots = apps.get_model("pilots", "Bot").objects.order_by("pk")
    for token in apps.get_model("graft", "Token").objects.filter(scope="ingest"):
        token.bot = bots.filter(installation=token.installation_id).first()
        token.save(update_fields=["bot"])


class Migration(migrations.Migration):
    dependencies = [("graft", "0002_bots")]

    operations = [migrations.RunPython(tie_tokens)]
