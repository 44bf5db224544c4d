"""Free text on shared rows, which can name a team after its own rows are gone."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

from django.db.models import QuerySet

from pilots.lib.validation import Document
from pilots.models import FormerName, Installation
from pilots.purge.steps import purge_steps

NOTE_FIELDS = {"note": "{}", "withdrawal_reason": "the withdrawal of {}"}
"""The free-text columns of a step's `notes_on` model, with their labels in a preview."""


class SharedNote(Document):
    """A note on a row that outlives the purge, such as a report saved with other teams."""

    on: str
    """Such as `saved report 3`."""
    text: str
    cleared: bool


def name_pattern(team: Installation) -> re.Pattern[str]:
    """Match the team's account or an old repository name. `acme` does not match `acme-labs`."""
    former = FormerName.objects.filter(repository__installation=team)
    names = [team.account, *former.values_list("full_name", flat=True)]
    return re.compile(rf"(?<![\w-])({'|'.join(map(re.escape, names))})(?![\w-])", re.IGNORECASE)


def shared_notes(team: Installation, *, clear_all: bool) -> list[SharedNote]:
    """The notes on the team's shared rows, and any other note that names it."""
    return [note for *_, note in _notes(team, clear_all)]


def clear_notes(team: Installation, *, clear_all: bool) -> int:
    """Clear the notes that name the team or, with `clear_all`, every note that it shares."""
    doomed = [(row, field) for row, field, note in _notes(team, clear_all) if note.cleared]
    return sum(row.update(**{field: ""}) for row, field in doomed)


def _notes(team: Installation, clear_all: bool) -> Iterator[tuple[QuerySet[Any], str, SharedNote]]:
    name, others = name_pattern(team), Installation.objects.exclude(pk=team.pk)
    models = filter(None, (step.notes_on for step in purge_steps()))
    for model, (field, label) in product(models, NOTE_FIELDS.items()):
        rows = model._base_manager.filter(teams__in=others).exclude(**{field: ""}).distinct()
        shared = set(rows.filter(teams=team).values_list("pk", flat=True))
        for pk, text in rows.order_by("pk").values_list("pk", field):
            if (named := bool(name.search(text))) or pk in shared:
                on = label.format(f"{model._meta.verbose_name} {pk}")
                row = model._base_manager.filter(pk=pk)
                yield row, field, SharedNote(on=on, text=text, cleared=named or clear_all)
