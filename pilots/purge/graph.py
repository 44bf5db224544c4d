"""A team's rows, found by following cascades from its installation. A new model needs nothing."""

from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from typing import Any

from django.db import IntegrityError, OperationalError, transaction
from django.db.models import CASCADE, ForeignKey, Model, Q, QuerySet

from pilots.models import Installation, UnfinishedPurge

PARENTS_A_BATCH = 500
LEAVES_A_BATCH = 5000
TRIES = 5


@cache
def links_to(model: type[Model]) -> list["ForeignKey[Any, Any]"]:
    """The foreign keys that cascade from the model, with those that have no reverse name."""
    return [
        relation.remote_field
        for relation in model._meta.get_fields(include_hidden=True)
        if getattr(relation, "on_delete", None) is CASCADE
        and isinstance(relation.remote_field, ForeignKey)
    ]


@cache
def owned_models() -> dict[type[Model], list[str]]:
    """Each model that cascades from the installation, and its lookups to the team's id."""
    routes: dict[type[Model], list[list[ForeignKey[Any, Any]]]] = {Installation: [[]]}

    def follow(model: type[Model], route: list["ForeignKey[Any, Any]"]) -> None:
        for link in links_to(model):
            if link not in route:
                routes.setdefault(link.model, []).append([link, *route])
                follow(link.model, [link, *route])

    follow(Installation, [])
    lookups = {}
    for model, found in routes.items():
        # A route that every row has finds them all, and is far quicker than several joined by OR.
        certain = [route for route in found if not any(link.null for link in route)]
        chosen = [min(certain, key=len)] if certain else found
        lookups[model] = ["__".join([*(link.name for link in route), "pk"]) for route in chosen]
    return lookups


def owned_rows(model: type[Model], installation_id: int) -> QuerySet[Any]:
    filters = [Q(**{lookup: installation_id}) for lookup in owned_models()[model]]
    return model._base_manager.filter(reduce(or_, filters))


def delete_below(model: type[Model], keys: list[Any]) -> Iterator[int]:
    """Delete all that cascades from these rows, leaves first, and yield the size of each batch.

    Each batch is one short transaction, so other writers go on and memory stays flat.
    """
    for link in links_to(model):
        if link.model is UnfinishedPurge:
            continue  # It goes last, with the installation.
        manager = link.model._base_manager
        found = manager.filter(**{f"{link.name}__pk__in": keys}).order_by()
        if links_to(link.model):
            while batch := list(found.values_list("pk", flat=True)[:PARENTS_A_BATCH]):
                yield from delete_below(link.model, batch)
                yield _delete(manager.filter(pk__in=batch))
        elif found.exists():
            deleted = LEAVES_A_BATCH
            while deleted == LEAVES_A_BATCH:
                deleted = _delete(manager.filter(pk__in=found.values("pk")[:LEAVES_A_BATCH]))
                yield deleted


def _delete(rows: QuerySet[Any]) -> int:
    # On PostgreSQL, a write that began before the purge may add a row below these, or deadlock.
    for _ in range(TRIES - 1):
        try:
            with transaction.atomic():
                return rows.only("pk").delete()[0]
        except (IntegrityError, OperationalError):
            continue
    return rows.only("pk").delete()[0]
