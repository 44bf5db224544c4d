import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("pilots", "0002_completeness"),
    ]

    operations = [
        migrations.CreateModel(
            name="AppActivity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("login", models.CharField(max_length=200, verbose_name="account")),
                ("comments", models.PositiveIntegerField()),
                (
                    "matches",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        help_text="How many hold each preset's marker, by its name.",
                    ),
                ),
                ("last_posted_at", models.DateTimeField()),
            ],
            options={
                "verbose_name": "App activity",
                "verbose_name_plural": "App activity",
            },
        ),
        migrations.CreateModel(
            name="Bot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(db_index=False, max_length=100)),
                (
                    "login",
                    models.CharField(
                        blank=True,
                        help_text="Empty if it only reports its own cards.",
                        max_length=200,
                        verbose_name="account",
                    ),
                ),
                (
                    "marker",
                    models.CharField(
                        blank=True, help_text="Text that each card holds.", max_length=200
                    ),
                ),
                ("pending_markers", models.JSONField(blank=True, default=list)),
                ("unavailable_markers", models.JSONField(blank=True, default=list)),
                (
                    "monthly_usd",
                    models.DecimalField(
                        blank=True,
                        decimal_places=4,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="USD a month",
                    ),
                ),
                (
                    "seat_usd",
                    models.DecimalField(
                        blank=True,
                        decimal_places=4,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="USD a seat a month",
                    ),
                ),
                ("seats", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "review_usd",
                    models.DecimalField(
                        blank=True,
                        decimal_places=4,
                        max_digits=12,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="USD a pull request",
                    ),
                ),
                (
                    "removed_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="A removed bot is no longer read, and keeps its data.",
                        null=True,
                    ),
                ),
                (
                    "account_id",
                    models.BigIntegerField(
                        blank=True,
                        editable=False,
                        help_text="Learnt from its first card.",
                        null=True,
                    ),
                ),
                (
                    "needs_backfill",
                    models.BooleanField(
                        default=True,
                        editable=False,
                        help_text="The team's pull requests are yet to be queued for a read with these settings.",
                    ),
                ),
            ],
            options={
                "ordering": ["name", "installation_id"],
            },
        ),
        migrations.CreateModel(
            name="OtherThumbs",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("comment_id", models.BigIntegerField()),
                ("up", models.PositiveIntegerField()),
                ("down", models.PositiveIntegerField()),
                ("posted_at", models.DateTimeField(help_text="When the comment was posted.")),
            ],
            options={
                "verbose_name": "thumbs not on a card",
                "verbose_name_plural": "thumbs not on a card",
            },
        ),
        migrations.AddField(
            model_name="change",
            name="never_ready",
            field=models.BooleanField(
                db_default=False,
                default=False,
                help_text="A draft that has never been ready for review.",
            ),
        ),
        migrations.AddField(
            model_name="appactivity",
            name="change",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="pilots.change",
                verbose_name="pull request",
            ),
        ),
        migrations.AddField(
            model_name="bot",
            name="installation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="bots",
                to="pilots.installation",
                verbose_name="team",
            ),
        ),
        migrations.AddField(
            model_name="bot",
            name="repositories",
            field=models.ManyToManyField(
                blank=True,
                help_text="None listed means all the team's.",
                related_name="+",
                to="pilots.repository",
            ),
        ),
        migrations.AddField(
            model_name="card",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cards",
                to="pilots.bot",
            ),
        ),
        migrations.AddField(
            model_name="display",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="displays",
                to="pilots.bot",
            ),
        ),
        migrations.AddField(
            model_name="spend",
            name="bot",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="spend",
                to="pilots.bot",
            ),
        ),
        migrations.AddField(
            model_name="otherthumbs",
            name="bot",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="other_thumbs",
                to="pilots.bot",
            ),
        ),
        migrations.AddField(
            model_name="otherthumbs",
            name="change",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="pilots.change",
                verbose_name="pull request",
            ),
        ),
        migrations.AddConstraint(
            model_name="appactivity",
            constraint=models.UniqueConstraint(
                fields=("change", "login"), name="app_activity_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="bot",
            constraint=models.UniqueConstraint(
                fields=("installation", "name"), name="bot_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="otherthumbs",
            constraint=models.UniqueConstraint(
                fields=("change", "bot", "comment_id"), name="other_thumbs_are_unique"
            ),
        ),
    ]
