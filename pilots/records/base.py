"""The base class and registry of record types. Each app registers its own in `record_types`."""

import builtins
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from django.db.models import Model, QuerySet
from pydantic import BaseModel, ConfigDict

from pilots.lib.registries import load_registrations
from pilots.models import Installation

Key = tuple[Any, ...]
M = TypeVar("M", bound=Model)


class Ref(NamedTuple):
    """A reference to a row, by the keys that records use for it."""

    kind: type["Record"]
    key: Key

    def __str__(self) -> str:
        return self.kind.describe(self.key)


Ids = Mapping[Ref, Any]
"""The primary key of each row that a batch of records names."""


class Record(BaseModel):
    """One line of a record file. A subclass narrows `type` to a `Literal` with a default."""

    # A misspelt key would otherwise be a silent default, such as a bot counted as a person.
    model_config = ConfigDict(extra="forbid", defer_build=True)

    unique: ClassVar[Sequence[str]]
    """The columns that identify the row."""
    replaced: ClassVar[Sequence[str]] = ()
    """The columns that a later record for the same row overwrites."""

    type: str

    def needs(self) -> Sequence[Ref]:
        """The rows that must come earlier in the file or be stored."""
        return ()

    def names(self) -> Mapping[str, str | None]:
        """Its case-insensitive names, keyed by what they name, such as `{"pilot": "Autumn"}`."""
        return {}

    def conflict(self) -> str | None:
        """Why it cannot be stored beside what is stored already, if it cannot."""
        return None

    def defines(self) -> Ref | None:
        """The reference by which later records can name this one, if there is one."""
        return None

    @classmethod
    def find(cls, keys: Collection[Key]) -> Mapping[Key, Any]:
        """Look up the primary keys of the stored rows that have these keys."""
        raise NotImplementedError

    @classmethod
    def describe(cls, key: Key) -> str:
        """Describe a row of this type, for an error message."""
        return f"{cls.model_fields['type'].default} {key[0]}"

    def row(self, ids: Ids) -> Model:
        raise NotImplementedError

    def to_row(self, model: builtins.type[M], **columns: Any) -> M:
        """An unsaved row, with each given key in the column of its name, if there is one.

        Foreign keys are never copied, because records do not use our ids: pass them in `columns`.
        """
        plain = _plain_columns(model)
        given = {k: v for k, v in self.__dict__.items() if v is not None and k in plain}
        return model(**given | columns)

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        upsert([record.row(ids) for record in records], cls.unique, cls.replaced)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        raise NotImplementedError

    @classmethod
    def from_rows(cls, rows: QuerySet[Any], **columns: str) -> Iterator[Self]:
        """A record for each row. A key comes from the column of its name, or the one given."""
        keys = [key for key in cls.model_fields if key != "type"]
        for values in rows.values_list(*(columns.get(key, key) for key in keys)).iterator():
            yield cls(**{k: v for k, v in zip(keys, values, strict=True) if v != ""})


@cache
def _plain_columns(model: type[Model]) -> set[str]:
    return {field.name for field in model._meta.fields if not field.is_relation}


def upsert(rows: Sequence[Model], unique: Sequence[str], replaced: Sequence[str] = ()) -> None:
    """Upsert rows of one model. On a conflict, update only the `replaced` columns."""
    if not rows:
        return
    manager = type(rows[0])._default_manager
    if replaced:
        # PostgreSQL refuses a statement that touches one row twice, so only the last is sent.
        latest = {tuple(getattr(row, column) for column in unique): row for row in rows}
        manager.bulk_create(
            latest.values(), update_conflicts=True, unique_fields=unique, update_fields=replaced
        )
    else:
        manager.bulk_create(rows, ignore_conflicts=True)


R = TypeVar("R", bound=Record)
_types: dict[str, type[Record]] = {}


def register(record_type: type[R]) -> type[R]:
    """Register a record type. It imports the types that it refers to, so they register first."""
    _types[record_type.model_fields["type"].default] = record_type
    return record_type


def record_types() -> Mapping[str, type[Record]]:
    """Every record type by name, in dependency order."""
    load_registrations("record_types")
    return _types
