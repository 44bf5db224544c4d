from django.apps.registry import Apps
from django.db import migrations, models


def mark_commands_as_not_sandboxed(apps: Apps, schema_editor: object) -> None:
    runs = apps.get_model("replay", "ReplayRun").objects
    runs.filter(investigator="command").update(sandboxed=False)


class Migration(migrations.Migration):
    dependencies = [
        ("replay", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="replayresult",
            name="miss_kinds",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="replayresult",
            name="seconds",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="replayresult",
            name="tokens",
            field=models.PositiveBigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="abstained",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="baselines",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="confidently_wrong",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="first_file_right",
            field=models.PositiveIntegerField(null=True, verbose_name="right at the first file"),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="results_path",
            field=models.TextField(blank=True, help_text="On the machine that ran the replay."),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="sandboxed",
            field=models.BooleanField(help_text="Empty if no command was run.", null=True),
        ),
        migrations.AddField(
            model_name="replayrun",
            name="with_files",
            field=models.PositiveIntegerField(null=True, verbose_name="incidents that cite a file"),
        ),
        migrations.RunPython(mark_commands_as_not_sandboxed, migrations.RunPython.noop),
    ]
