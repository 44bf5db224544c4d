"""Database helpers, including the SQL that differs between SQLite and PostgreSQL."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any, NoReturn, Self, TypeVar

from django.core.exceptions import EmptyResultSet, FullResultSet
from django.db import connection, models, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper as SQLite
from django.db.models.expressions import RawSQL

T = TypeVar("T")


class Choice(models.TextChoices):
    """Text choices that parse case-insensitively."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((choice for choice in cls if choice == str(value).strip().lower()), None)


def one_of(field: str, choices: type[Choice], *, blank: bool = False) -> models.CheckConstraint:
    return models.CheckConstraint(
        condition=models.Q(**{f"{field}__in": choices.values + ([""] if blank else [])}),
        name=f"%(class)s_{field}_is_known",
    )


class SecondsBetween(models.Func):
    """`end - start` in seconds. The ORM's own subtraction calls Python for each row on SQLite."""

    arity = 2
    template = "ROUND(EXTRACT(EPOCH FROM %(expressions)s), 3)"
    arg_joiner = " - "
    output_field = models.FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "ROUND((JULIANDAY(%(expressions)s)) * 86400, 3)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - JULIANDAY(")


class DayOrdinal(models.Func):
    """A time column's UTC date as an integer (`date.toordinal`), which is quick to fetch."""

    arity = 1
    template = "(CAST(%(expressions)s AS date) - DATE '0001-01-01' + 1)"
    output_field = models.IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "CAST(JULIANDAY(SUBSTR(%(expressions)s, 1, 10)) - 1721424.5 AS integer)"
        return self.as_sql(compiler, connection, template=template)


class IsoText(models.Func):
    """A time column as text for `datetime.fromisoformat`. `stream` gives naive times on SQLite."""

    arity = 1
    template = "CAST(%(expressions)s AS text)"
    output_field = models.TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s || 'Z')")


def id_list(ids: list[int]) -> RawSQL:
    """Many ids as one parameter of an `__in` lookup, which spares converting and parsing each."""
    if connection.vendor == "postgresql":
        return RawSQL("SELECT json_array_elements_text(%s)::bigint", [json.dumps(ids)])
    return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(ids)])


def stream(rows: models.QuerySet[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """Iterate over a `values_list` as raw driver rows, so a boolean may be 0 or 1.

    Django's `iterator()` would double the time, by converting each row in Python.
    """
    try:
        statement = rows.query.sql_with_params()
    except EmptyResultSet:  # such as a filter on an empty list
        return
    with connection.chunked_cursor() as cursor:
        cursor.execute(*statement)
        while batch := cursor.fetchmany(1000):
            yield from batch


_in_snapshot = ContextVar("in_snapshot", default=False)


@contextmanager
def snapshot() -> Iterator[None]:
    """Let several reads see one state of the database, without blocking any writer.

    Inside a transaction it adds no isolation, because that is fixed when a transaction begins.
    """
    with ExitStack() as stack:
        if not connection.in_atomic_block:
            stack.enter_context(_read_transaction())
        stack.callback(_in_snapshot.reset, _in_snapshot.set(True))
        yield


@contextmanager
def _read_transaction() -> Iterator[None]:
    database = transaction.get_connection()
    if isinstance(database, SQLite):
        database.ensure_connection()
        usual, database.transaction_mode = database.transaction_mode, "DEFERRED"  # type: ignore[attr-defined]
        try:
            with transaction.atomic():
                yield
        finally:
            database.transaction_mode = usual  # type: ignore[attr-defined]
    else:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield


class SnapshotOnly(models.Expression):
    """A filter that matches every row, and raises if it is made or run outside a `snapshot`."""

    def __init__(self) -> None:
        super().__init__(models.BooleanField())
        self._check()

    def as_sql(self, compiler: Any, connection: Any) -> NoReturn:
        self._check()
        raise FullResultSet

    def _check(self) -> None:
        if not _in_snapshot.get():
            raise RuntimeError("this query must be made and run inside snapshot()")


def plan_for_full_scans() -> None:
    """Tune PostgreSQL's planner, until the transaction ends, for queries that read whole tables."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # Cursors are read to their end, and JIT costs more than it saves. Nested loops can
            # run for hours when stale statistics say that a refilled table is empty.
            cursor.execute(
                "SET LOCAL cursor_tuple_fraction = 1; SET LOCAL jit = off;"
                "SET LOCAL enable_nestloop = off; SET LOCAL work_mem = '32MB'"
            )


def renew_statistics(rows_added: int) -> None:
    """Run ANALYZE on each PostgreSQL table that `rows_added` rows could have grown by a tenth.

    Autovacuum can take minutes to do so, and until then queries are planned for the old size.
    """
    if connection.vendor != "postgresql":
        return
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname FROM pg_class WHERE relname = ANY(%s) AND pg_table_is_visible(oid) "
            "AND reltuples < %s AND pg_relation_size(oid) > 0",
            [connection.introspection.django_table_names(), 10 * rows_added],
        )
        for (table,) in cursor.fetchall():
            cursor.execute(f"ANALYZE {connection.ops.quote_name(table)}")


@contextmanager
def by_index() -> Iterator[None]:
    """Force index scans on PostgreSQL, which would scan the table for each long list of keys."""
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(), connection.cursor() as cursor:
        whole_table_plans = ["enable_seqscan", "enable_hashjoin", "enable_mergejoin"]
        cursor.execute(";".join(f"SET LOCAL {plan} = off" for plan in whole_table_plans))
        yield
        cursor.execute(";".join(f"SET LOCAL {plan} = DEFAULT" for plan in whole_table_plans))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """`itertools.batched`, which Python 3.11 lacks."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
