"""Find and delete a team's rows by following cascades, so a new model needs no code here."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from operator import or_
from typing import Any

from django.db import IntegrityError, OperationalError, connection, transaction
from django.db.models import CASCADE, ForeignKey, Model, Q, QuerySet

from pilots.lib.database import by_index, id_list, stream
from pilots.models import Installation, UnfinishedPurge

PARENTS_A_BATCH = 3000
LEAVES_A_BATCH = 10_000


@cache
def links_to(model: type[Model]) -> list["ForeignKey[Any, Any]"]:
    """The foreign keys that cascade from the model, including hidden ones."""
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
        # Prefer a route with no nullable key: it finds every row, much faster than an OR.
        certain = [route for route in found if not any(link.null for link in route)]
        chosen = [min(certain, key=len)] if certain else found
        lookups[model] = ["__".join([*(link.name for link in route), "pk"]) for route in chosen]
    return lookups


def owned_rows(model: type[Model], installation_id: int) -> QuerySet[Any]:
    filters = [Q(**{lookup: installation_id}) for lookup in owned_models()[model]]
    return model._base_manager.filter(reduce(or_, filters))


def delete_below(model: type[Model], keys: list[int]) -> Iterator[int]:
    """Delete all that cascades from these rows, leaves first, and yield the size of each batch.

    Each batch is one short transaction, so other writers go on and memory stays flat.
    """
    for link in links_to(model):
        if link.model is UnfinishedPurge:
            continue  # It goes last, with the installation.
        rows = link.model._base_manager.order_by()
        found = rows.filter(**{f"{link.name}__pk__in": id_list(keys)})
        if links_to(link.model):
            while batch := _first_keys(found):
                yield from delete_below(link.model, batch)
                yield _delete(rows.filter(pk__in=id_list(batch)))
        else:
            while deleted := _delete(found[:LEAVES_A_BATCH]):
                yield deleted
                if deleted < LEAVES_A_BATCH:
                    break


@by_index()
def _first_keys(rows: QuerySet[Any]) -> list[int]:
    return [pk for (pk,) in stream(rows.values_list("pk")[:PARENTS_A_BATCH])]


def _delete(rows: QuerySet[Any]) -> int:
    # Retry with a cascade: on PostgreSQL an earlier write may add a child row, or deadlock.
    for attempt in (_delete_childless, _cascade, _cascade):
        with suppress(IntegrityError, OperationalError), transaction.atomic():
            return attempt(rows)
    return _cascade(rows)


@by_index()
def _delete_childless(rows: QuerySet[Any]) -> int:
    """Delete in one statement. `delete()` would look for children again, doubling the time."""
    meta = rows.model._meta
    table, pk = map(connection.ops.quote_name, (meta.db_table, meta.pk.column))
    select, parameters = rows.values("pk").query.sql_with_params()
    # ARRAY runs the subquery once. With IN and stale statistics, it may run for each row.
    among = f"= ANY(ARRAY({select}))" if connection.vendor == "postgresql" else f"IN ({select})"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {table} WHERE {pk} {among}", parameters)
        return int(cursor.rowcount)


def _cascade(rows: QuerySet[Any]) -> int:
    return int(rows.model._base_manager.filter(pk__in=rows.values("pk")).delete()[0])
