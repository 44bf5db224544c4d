import django.core.validators
import django.db.models.deletion
import django.db.models.functions.comparison
import django.db.models.functions.text
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("author_id", models.BigIntegerField(blank=True, null=True)),
                ("author_login", models.CharField(blank=True, max_length=200)),
                (
                    "author_kind",
                    models.CharField(
                        blank=True,
                        choices=[("agent", "Agent"), ("human", "Human")],
                        help_text="Empty if unknown.",
                        max_length=5,
                        verbose_name="provenance",
                    ),
                ),
                ("head_sha", models.CharField(blank=True, max_length=200)),
                ("opened_at", models.DateTimeField(blank=True, null=True)),
                ("merged_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "seen_at",
                    models.DateTimeField(
                        default=django.utils.timezone.now,
                        help_text="Stands in for the opening time until that is known.",
                    ),
                ),
                (
                    "read_due_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="Set while there is news on GitHub that has not been read.",
                        null=True,
                    ),
                ),
                (
                    "read_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When the latest attempt to read it began.",
                        null=True,
                        verbose_name="last read",
                    ),
                ),
                (
                    "polled_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="When its reactions were last read.",
                        null=True,
                        verbose_name="last polled",
                    ),
                ),
                (
                    "updated_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="On GitHub, as of the last read.",
                        null=True,
                        verbose_name="last changed",
                    ),
                ),
            ],
            options={
                "verbose_name": "pull request",
            },
        ),
        migrations.CreateModel(
            name="Heartbeat",
            fields=[
                ("cluster", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("beat_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="PurgeReceipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("installation_id", models.BigIntegerField(db_index=True)),
                ("counts", models.JSONField()),
                ("purged_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-purged_at"],
            },
        ),
        migrations.CreateModel(
            name="Card",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                (
                    "status",
                    models.CharField(
                        choices=[("ok", "Ok"), ("unavailable", "Unavailable")], max_length=11
                    ),
                ),
                (
                    "verifier",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("agree", "Agree"),
                            ("disagree", "Disagree"),
                            ("error", "Error"),
                            ("skipped", "Skipped"),
                        ],
                        max_length=8,
                    ),
                ),
                ("risk", models.CharField(blank=True, max_length=200)),
                ("model", models.CharField(blank=True, max_length=200)),
                ("head_sha", models.CharField(blank=True, max_length=200)),
                (
                    "watched",
                    models.BooleanField(default=False, help_text="Read from GitHub, not reported."),
                ),
                ("created_at", models.DateTimeField()),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cards",
                        to="pilots.change",
                        verbose_name="pull request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Display",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("ok", "Ok"),
                            ("unavailable", "Unavailable"),
                            ("pending", "Pending"),
                        ],
                        max_length=11,
                    ),
                ),
                ("comment_id", models.BigIntegerField(blank=True, null=True)),
                (
                    "watched",
                    models.BooleanField(default=False, help_text="Read from GitHub, not reported."),
                ),
                ("shown_at", models.DateTimeField()),
                (
                    "card",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="displays",
                        to="pilots.card",
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="displays",
                        to="pilots.change",
                        verbose_name="pull request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Installation",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        primary_key=True, serialize=False, verbose_name="installation id"
                    ),
                ),
                ("account", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("suspended", "Suspended"),
                            ("deleted", "Deleted"),
                        ],
                        default="active",
                        max_length=9,
                    ),
                ),
                (
                    "repository_selection",
                    models.CharField(
                        blank=True, choices=[("selected", "Selected"), ("all", "All")], max_length=8
                    ),
                ),
                (
                    "permissions",
                    models.JSONField(
                        blank=True,
                        help_text="As GitHub last reported them; unknown until it has.",
                        null=True,
                    ),
                ),
                (
                    "made_up",
                    models.BooleanField(
                        default=False, help_text="Demo data, which is never synced."
                    ),
                ),
                (
                    "enrolled_at",
                    models.DateTimeField(
                        blank=True,
                        help_text="Anyone can install the App. Nothing is read before this.",
                        null=True,
                    ),
                ),
                (
                    "synced_at",
                    models.DateTimeField(
                        blank=True, help_text="The last complete sync.", null=True
                    ),
                ),
                (
                    "swept_at",
                    models.DateTimeField(
                        blank=True, help_text="The last complete sweep.", null=True
                    ),
                ),
                ("purge_started_at", models.DateTimeField(blank=True, null=True)),
            ],
            options={
                "verbose_name": "team",
                "ordering": ["account", "id"],
                "constraints": [
                    models.CheckConstraint(
                        condition=models.Q(("state__in", ["active", "suspended", "deleted"])),
                        name="installation_state_is_known",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("repository_selection__in", ["selected", "all", ""])),
                        name="installation_repository_selection_is_known",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("guid", models.CharField(max_length=100, unique=True, verbose_name="delivery id")),
                ("event", models.CharField(max_length=100)),
                ("repository_id", models.BigIntegerField(blank=True, null=True)),
                (
                    "number",
                    models.PositiveIntegerField(blank=True, null=True, verbose_name="pull request"),
                ),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "installation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="deliveries",
                        to="pilots.installation",
                        verbose_name="team",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "deliveries",
            },
        ),
        migrations.CreateModel(
            name="CardSource",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("login", models.CharField(max_length=200, verbose_name="bot account")),
                (
                    "marker",
                    models.CharField(
                        help_text="Text that each of its cards holds.", max_length=200
                    ),
                ),
                ("pending_markers", models.JSONField(blank=True, default=list)),
                ("unavailable_markers", models.JSONField(blank=True, default=list)),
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
                    "applied",
                    models.JSONField(
                        blank=True,
                        default=list,
                        editable=False,
                        help_text="The settings that were last in use.",
                    ),
                ),
                (
                    "installation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="card_source",
                        to="pilots.installation",
                        verbose_name="team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=50)),
                (
                    "arguments",
                    models.JSONField(blank=True, default=dict, help_text="Ids and dates only."),
                ),
                ("key", models.CharField(max_length=64)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("running", "Running"),
                            ("waiting", "Waiting to go on"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=7,
                    ),
                ),
                (
                    "checkpoint",
                    models.JSONField(
                        blank=True, default=dict, help_text="Where the next step starts."
                    ),
                ),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(blank=True, null=True)),
                ("outcome", models.TextField(blank=True)),
                (
                    "result",
                    models.JSONField(blank=True, default=dict, help_text="Ids and counts only."),
                ),
                ("failures", models.PositiveSmallIntegerField(default=0)),
                (
                    "worker",
                    models.CharField(
                        blank=True, help_text="Its host and process id.", max_length=300
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "started_at",
                    models.DateTimeField(blank=True, help_text="Of the latest step.", null=True),
                ),
                ("finished_at", models.DateTimeField(blank=True, db_index=True, null=True)),
                (
                    "installation",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="jobs",
                        to="pilots.installation",
                        verbose_name="team",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelPrice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "model",
                    models.CharField(help_text="The name that the bot reports.", max_length=200),
                ),
                (
                    "input_usd",
                    models.DecimalField(
                        decimal_places=6,
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="USD per million input tokens",
                    ),
                ),
                (
                    "output_usd",
                    models.DecimalField(
                        decimal_places=6,
                        max_digits=10,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="USD per million output tokens",
                    ),
                ),
            ],
            options={
                "ordering": ["model"],
                "constraints": [
                    models.UniqueConstraint(
                        django.db.models.functions.text.Lower("model"),
                        name="model_price_is_unique",
                        violation_error_message="This model has a price already.",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("input_usd__gte", 0), ("output_usd__gte", 0)),
                        name="model_price_is_not_negative",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="PolicyVerdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("head_sha", models.CharField(max_length=200)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("would_approve", "Would approve"),
                            ("would_require", "Would require review"),
                            ("would_block", "Would block"),
                            ("no_policy", "No policy"),
                            ("policy_invalid", "Policy invalid"),
                        ],
                        max_length=14,
                    ),
                ),
                (
                    "worked_out",
                    models.BooleanField(
                        default=False,
                        help_text="By the console. A verdict from the bot takes its place.",
                    ),
                ),
                ("evaluated_at", models.DateTimeField()),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="verdicts",
                        to="pilots.change",
                        verbose_name="pull request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repository",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        primary_key=True, serialize=False, verbose_name="repository id"
                    ),
                ),
                ("full_name", models.CharField(max_length=200, verbose_name="name")),
                ("default_branch", models.CharField(blank=True, max_length=200)),
                ("removed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "synced_through",
                    models.DateTimeField(
                        blank=True,
                        help_text="Every pull request changed before this has been listed.",
                        null=True,
                    ),
                ),
                (
                    "listing",
                    models.JSONField(
                        blank=True,
                        default=dict,
                        editable=False,
                        help_text="Where an interrupted sync goes on.",
                    ),
                ),
                (
                    "installation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="repositories",
                        to="pilots.installation",
                        verbose_name="team",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "repositories",
                "ordering": ["full_name", "id"],
            },
        ),
        migrations.CreateModel(
            name="FormerName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("full_name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "repository",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="former_names",
                        to="pilots.repository",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="change",
            name="repository",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="changes",
                to="pilots.repository",
            ),
        ),
        migrations.CreateModel(
            name="Reviewer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("user_id", models.BigIntegerField()),
                ("verified", models.BooleanField(default=False)),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="reviewers",
                        to="pilots.change",
                        verbose_name="pull request",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Spend",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("model", models.CharField(max_length=200)),
                ("input_tokens", models.PositiveIntegerField()),
                ("output_tokens", models.PositiveIntegerField()),
                (
                    "cost_nanos",
                    models.PositiveBigIntegerField(
                        blank=True,
                        help_text="Billionths of a dollar. Empty means unpriced, not free.",
                        null=True,
                    ),
                ),
                ("spent_at", models.DateTimeField()),
                (
                    "change",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="spend",
                        to="pilots.change",
                        verbose_name="pull request",
                    ),
                ),
            ],
            options={
                "verbose_name": "model call",
            },
        ),
        migrations.CreateModel(
            name="Vote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("user_id", models.BigIntegerField()),
                ("user_login", models.CharField(max_length=200)),
                ("is_bot", models.BooleanField(default=False)),
                (
                    "verdict",
                    models.CharField(
                        choices=[("up", "Accurate"), ("down", "Not accurate")], max_length=4
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("reaction", "Reaction"), ("button", "Button")], max_length=8
                    ),
                ),
                ("voted_at", models.DateTimeField()),
                (
                    "card",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="votes",
                        to="pilots.card",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.UniqueConstraint(fields=("change", "key"), name="card_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["ok", "unavailable"])),
                name="card_status_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="card",
            constraint=models.CheckConstraint(
                condition=models.Q(("verifier__in", ["agree", "disagree", "error", "skipped", ""])),
                name="card_verifier_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="display",
            constraint=models.UniqueConstraint(
                models.F("change"),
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
            model_name="display",
            constraint=models.CheckConstraint(
                condition=models.Q(("status__in", ["ok", "unavailable", "pending"])),
                name="display_status_is_known",
            ),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["installation", "received_at"], name="delivery_by_time"),
        ),
        migrations.AddConstraint(
            model_name="cardsource",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("marker", ""), _negated=True), models.Q(("login", ""), _negated=True)
                ),
                name="card_source_is_named",
            ),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "key"], name="job_by_state"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "queued")), fields=("key",), name="one_job_queued"
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["running", "waiting"])),
                fields=("key",),
                name="one_job_under_way",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("state__in", ["queued", "running", "waiting", "done", "failed"])
                ),
                name="job_state_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyverdict",
            constraint=models.UniqueConstraint(
                fields=("change", "head_sha", "worked_out", "evaluated_at"),
                name="policy_verdict_is_unique",
            ),
        ),
        migrations.AddConstraint(
            model_name="policyverdict",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    (
                        "verdict__in",
                        [
                            "would_approve",
                            "would_require",
                            "would_block",
                            "no_policy",
                            "policy_invalid",
                        ],
                    )
                ),
                name="policyverdict_verdict_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="formername",
            constraint=models.UniqueConstraint(
                fields=("repository", "full_name"), name="former_name_is_unique"
            ),
        ),
        migrations.AddIndex(
            model_name="change",
            index=models.Index(
                condition=models.Q(
                    ("author_id__isnull", True), ("read_due_at__isnull", False), _connector="OR"
                ),
                fields=["repository"],
                name="change_owed_a_read",
            ),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.UniqueConstraint(
                fields=("repository", "number"), name="change_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    ("author_id__isnull", True), ("opened_at__isnull", False), _connector="OR"
                ),
                name="change_with_author_was_opened",
            ),
        ),
        migrations.AddConstraint(
            model_name="change",
            constraint=models.CheckConstraint(
                condition=models.Q(("author_kind__in", ["agent", "human", ""])),
                name="change_author_kind_is_known",
            ),
        ),
        migrations.AddConstraint(
            model_name="reviewer",
            constraint=models.UniqueConstraint(
                fields=("change", "user_id"), name="reviewer_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="spend",
            constraint=models.UniqueConstraint(fields=("change", "key"), name="spend_is_unique"),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.UniqueConstraint(
                fields=("card", "user_id", "voted_at", "source"), name="vote_is_unique"
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.CheckConstraint(
                condition=models.Q(("verdict__in", ["up", "down"])), name="vote_verdict_is_known"
            ),
        ),
        migrations.AddConstraint(
            model_name="vote",
            constraint=models.CheckConstraint(
                condition=models.Q(("source__in", ["reaction", "button"])),
                name="vote_source_is_known",
            ),
        ),
        migrations.CreateModel(
            name="UnfinishedPurge",
            fields=[
                (
                    "installation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="pilots.installation",
                        verbose_name="team",
                    ),
                ),
                ("counts", models.JSONField()),
            ],
        ),
    ]
