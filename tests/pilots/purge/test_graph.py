from django.apps import apps
from django.db.models import CASCADE

from pilots.purge.graph import owned_models
from pilots.purge.operations import count_name
from pilots.purge.steps import purge_steps

ABOUT_NO_TEAM = {"pilots.Heartbeat", "pilots.ModelPrice", "pilots.PurgeReceipt"}
APPS_ABOUT_NO_TEAM = {"auth", "axes", "contenttypes", "replay", "sessions"}
HANDLED_APART = {"admin.LogEntry", "django_q.Schedule"}  # Schedules name a kind, never a team.


def test_every_model_cascades_from_the_team_or_is_answered_for():
    covered = {label for step in purge_steps() for label in step.covers}
    loose = {
        model._meta.label
        for model in apps.get_models(include_auto_created=True)
        if model not in owned_models()
        and not model._meta.proxy
        and model._meta.app_label not in APPS_ABOUT_NO_TEAM
    }

    assert loose == ABOUT_NO_TEAM | HANDLED_APART | covered


def test_no_key_can_block_a_purge_or_outlive_its_row():
    others = [
        str(field)
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if field.related_model in owned_models() and field.remote_field.on_delete is not CASCADE
    ]

    assert others == []


def test_each_count_in_a_receipt_has_a_name_of_its_own():
    names = [count_name(model) for model in owned_models()] + [step.name for step in purge_steps()]

    assert len(names) == len(set(names))
