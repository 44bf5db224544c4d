"""The release did not record who sent a button vote. Take it to be the bot, wherever it can be.

Tokens are revoked and never deleted, so a team with no ingest token has only imported votes.
"""

from typing import Any

from django.db import migrations


def mark_votes(apps: Any, schema_editor: Any) -> None:
    teams = apps.get_model("graft", "Token").objects.filter(scope="ingest").values("installation")
    apps.get_model("pilots", "Vote").objects.filter(
        source="button", card__change__repository__installation__in=teams
    ).update(reported=True)


class Migration(migrations.Migration):
    dependencies = [("graft", "0003_tie_tokens_to_bots"), ("pilots", "0006_mark_what_bots_report")]

    operations = [migrations.RunPython(mark_votes, migrations.RunPython.noop)]
