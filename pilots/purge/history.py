"""Purge the admin's history, which stores the name of each changed row."""

import re
from collections.abc import Iterable

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db.models import Model, QuerySet

from pilots.lib.database import batched
from pilots.models import Installation
from pilots.purge.graph import PARENTS_A_BATCH, owned_models, owned_rows
from pilots.purge.steps import purge_steps


def delete_history(team: Installation) -> int:
    """Delete the entries about the team's rows, and those about shared rows that name it.

    An entry about a row that is already gone goes too, as nothing says whose the row was.
    """
    shared = [apps.get_model(label) for step in purge_steps() for label in step.covers]
    named = re.compile(rf"(?<!\w){re.escape(team.account)}(?!\w)", re.IGNORECASE)
    deleted = 0
    for model in dict.fromkeys([*owned_models(), *shared]):
        entries = LogEntry.objects.filter(
            content_type__app_label=model._meta.app_label,
            content_type__model=model._meta.model_name,
        ).values_list("pk", "object_id", "object_repr")
        for batch in batched(entries, PARENTS_A_BATCH):
            kept = _kept_keys(model, team, [key for _, key, _ in batch])
            doomed = [
                pk
                for pk, key, title in batch
                if key not in kept or (model not in owned_models() and named.search(title))
            ]
            deleted += LogEntry.objects.filter(pk__in=doomed).delete()[0]
    return deleted


def _kept_keys(model: type[Model], team: Installation, keys: Iterable[str | None]) -> set[str]:
    rows: QuerySet[Model] = model._base_manager.filter(pk__in=keys)
    if model in owned_models():
        rows = rows.exclude(pk__in=owned_rows(model, team.pk).filter(pk__in=keys))
    return set(map(str, rows.values_list("pk", flat=True)))
