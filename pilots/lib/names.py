"""Names that are unique whatever their letter case, in any alphabet.

The key is computed in Python: SQLite folds only ASCII, and PostgreSQL depends on its locale.
"""

import logging
from itertools import count
from typing import Any
from unicodedata import normalize

from django.core.exceptions import ValidationError
from django.db import models

logger = logging.getLogger(__name__)


def fold(name: str) -> str:
    """The same text for names that differ only in case, spacing or how an accent is encoded."""
    return normalize("NFC", normalize("NFD", " ".join(name.split())).casefold())


class NameKey(models.TextField):  # type: ignore[type-arg]
    """The folded copy of the field `source`, named `name_key`. Lookups fold their value too.

    It is set on each save, so rename a row with `save()`, never with `update()`.
    """

    def __init__(self, source: str) -> None:
        self.source = source
        super().__init__(editable=False, default="")

    def deconstruct(self) -> Any:
        return *super().deconstruct()[:2], [self.source], {}

    def pre_save(self, model_instance: models.Model, add: bool) -> str:
        setattr(model_instance, self.attname, key := fold(getattr(model_instance, self.source)))
        return key

    def get_prep_value(self, value: Any) -> Any:
        return value and fold(value)


def require_unused_name(row: models.Model, source: str, message: str) -> None:
    """Check in `clean()` that a name is free: forms skip constraints on fields that they hide."""
    others = type(row)._default_manager.exclude(pk=row.pk)
    if others.filter(name_key=getattr(row, source)).exists():
        raise ValidationError({source: message})


def fill_name_keys(model: Any, source: str) -> None:
    """For migrations: set each key. Of rows that would share one, the later become "Name (2)"."""
    rows = list(model.objects.order_by("pk"))
    taken, seen = {fold(getattr(row, source)) for row in rows}, set()
    longest = model._meta.get_field(source).max_length
    for row in rows:
        if fold(name := getattr(row, source)) in seen:
            suffixes = (f" ({number})" for number in count(2))
            choices = (name[: longest - len(suffix)] + suffix for suffix in suffixes)
            setattr(row, source, next(new for new in choices if fold(new) not in taken))
            taken.add(fold(getattr(row, source)))
            logger.warning("renamed the %s %r to %r", model.__name__, name, getattr(row, source))
        seen.add(fold(name))
        row.save()
