"""Purge the admin's history, which stores the name of each changed row."""

from collections.abc import Iterable, Iterator

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.db.models import Model, QuerySet

from pilots.lib.database import batched
from pilots.models import Installation
from pilots.purge.graph import PARENTS_A_BATCH, owned_models, owned_rows
from pilots.purge.notes import name_pattern
from pilots.purge.steps import purge_steps


def entries_with_a_row() -> set[int]:
    """The ids of history entries whose shared row exists. Call it before the purge's steps."""
    found = set()
    for model in _with_entries(_shared_models()):
        for batch in _entries(model):
            existing = _keys(model._base_manager.all(), batch)
            found |= {pk for pk, key, _ in batch if key in existing}
    return found


def delete_history(team: Installation, had_a_row: set[int]) -> int:
    """Delete the entries about the team's rows, and about the shared rows that went with it.

    An entry about any other shared or deleted row may be another team's, so it is deleted only
    if it names this team.
    """
    name = name_pattern(team)
    doomed = had_a_row - entries_with_a_row()
    for model in _with_entries([*owned_models(), *_shared_models()]):
        for batch in _entries(model):
            own, others = set(), set()
            if model in owned_models():
                own = _keys(owned_rows(model, team.pk), batch)
                others = _keys(model._base_manager.all(), batch) - own
            doomed |= {
                pk
                for pk, key, title in batch
                if key in own or (key not in others and name.search(title))
            }
    batches = batched(doomed, PARENTS_A_BATCH)
    return sum(LogEntry.objects.filter(pk__in=batch).delete()[0] for batch in batches)


Entry = tuple[int, str | None, str]
"""Its id, its row's key and its row's name."""


def _shared_models() -> list[type[Model]]:
    return [apps.get_model(label) for step in purge_steps() for label in step.covers]


def _with_entries(models: Iterable[type[Model]]) -> set[type[Model]]:
    kinds = LogEntry.objects.values_list("content_type__app_label", "content_type__model")
    found = set(kinds.order_by().distinct())
    return {model for model in models if (model._meta.app_label, model._meta.model_name) in found}


def _entries(model: type[Model]) -> Iterator[list[Entry]]:
    entries = LogEntry.objects.filter(
        content_type__app_label=model._meta.app_label, content_type__model=model._meta.model_name
    )
    return batched(entries.values_list("pk", "object_id", "object_repr"), PARENTS_A_BATCH)


def _keys(rows: QuerySet[Model], entries: Iterable[Entry]) -> set[str]:
    found = rows.filter(pk__in=[key for _, key, _ in entries])
    return set(map(str, found.values_list("pk", flat=True)))
