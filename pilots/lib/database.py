"""The few things that SQLite and PostgreSQL must be told in different words."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, Self, TypeVar

from django.db import connection, models, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper as SQLite

T = TypeVar("T")


class Choice(models.TextChoices):
    """Choices that are read whatever their letter case."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        return next((choice for choice in cls if choice == str(value).strip().lower()), None)


def one_of(field: str, choices: type[Choice], *, blank: bool = False) -> models.CheckConstraint:
    return models.CheckConstraint(
        condition=models.Q(**{f"{field}__in": choices.values + ([""] if blank else [])}),
        name=f"%(class)s_{field}_is_known",
    )


class SecondsBetween(models.Func):
    """`SecondsBetween(end, start)`, to a millisecond. Subtracting would call Python on SQLite."""

    arity = 2
    template = "ROUND(EXTRACT(EPOCH FROM %(expressions)s), 3)"
    arg_joiner = " - "
    output_field = models.FloatField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "ROUND((JULIANDAY(%(expressions)s)) * 86400, 3)"
        return self.as_sql(compiler, connection, template=template, arg_joiner=") - JULIANDAY(")


class DayOrdinal(models.Func):
    """A time column's UTC date as `date.toordinal` counts it, which is quick to read and hash."""

    arity = 1
    template = "(CAST(%(expressions)s AS date) - DATE '0001-01-01' + 1)"
    output_field = models.IntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        template = "CAST(JULIANDAY(SUBSTR(%(expressions)s, 1, 10)) - 1721424.5 AS integer)"
        return self.as_sql(compiler, connection, template=template)


def stream(rows: models.QuerySet[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """A `values_list` of numbers and text, as the driver gives it: a boolean may be 0 or 1.

    Django's `iterator()` would double the time, by converting each row in Python.
    """
    with connection.chunked_cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while batch := cursor.fetchmany(1000):
            yield from batch


@contextmanager
def snapshot() -> Iterator[None]:
    """Let several reads see one state of the database, without holding up any writer."""
    database = transaction.get_connection()
    if database.in_atomic_block:
        _plan_for_whole_reads()
        yield
    elif isinstance(database, SQLite):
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
            _plan_for_whole_reads()
            yield


def _plan_for_whole_reads() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # Every cursor is read to its end, and compiling a query costs more than it saves.
            # After a purge, PostgreSQL may take a refilled table for empty and loop for hours.
            cursor.execute(
                "SET LOCAL cursor_tuple_fraction = 1; SET LOCAL jit = off;"
                "SET LOCAL enable_nestloop = off; SET LOCAL work_mem = '32MB'"
            )


@contextmanager
def by_index() -> Iterator[None]:
    """Have PostgreSQL look up a long list of keys, where it would scan the table for each list."""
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
