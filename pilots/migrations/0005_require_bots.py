import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    # Apart from the data migration: PostgreSQL cannot alter a table with pending triggers.
    dependencies = [("pilots", "0004_name_bots")]

    operations = [
        migrations.RemoveConstraint(
            model_name="card",
            name="card_is_unique",
        ),
        migrations.RemoveConstraint(
            model_name="display",
            name="display_is_unique",
        ),
        migrations.RemoveConstraint(
            model_name="spend",
            name="spend_is_unique",
        ),
        migrations.AlterField(
            model_name="card",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cards",
                to="pilots.bot",
            ),
        ),
        migrations.AlterField(
            model_name="display",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="displays",
                to="pilots.bot",
            ),
        ),
        migrations.AlterField(
            model_name="spend",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="spend",
                to="pilots.bot",
            ),
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(fields=["bot", "change"], name="card_by_bot"),
        ),
        migrations.AddIndex(
            model_name="display",
            index=models.Index(fields=["bot", "change"], name="display_by_bot"),
        ),
        migrations.AddIndex(
            model_name="spend",
            index=models.Index(fields=["bot", "change"], name="spend_by_bot"),
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.UniqueConstraint(
                fields=("change", "bot", "key"), name="card_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="display",
            constraint=models.UniqueConstraint(
                models.F("change"),
                models.F("bot"),
                models.F("status"),
                models.F("shown_at"),
                django.db.models.functions.comparison.Coalesce(
                    "card", 0, output_field=models.BigIntegerField()
                ),
                django.db.models.functions.comparison.Coalesce("comment_id", 0),
                name="display_is_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="spend",
            constraint=models.UniqueConstraint(
                fields=("change", "bot", "key"), name="spend_is_unique"
            ),
        ),
        migrations.DeleteModel(name="CardSource"),
    ]
