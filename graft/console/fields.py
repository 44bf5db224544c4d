"""Form fields. Related rows are chosen by autocomplete, so that no page loads a whole table."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteSelect, AutocompleteSelectMultiple
from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import QueryDict

from gate.scope import MAX_TEAMS
from graft.console.pages import sentence
from pilots.lib.errors import UsageError
from pilots.lib.ids import MAX_NUMBER, parse_id
from pilots.lib.window import parse_day
from pilots.models import Bot

MAX_LINES = 20


def is_id(value: object) -> bool:
    try:
        return bool(parse_id(str(value)))
    except UsageError:
        return False


def query_of(form: forms.BaseForm) -> QueryDict:
    """The non-empty values that a form was given, as a query that can be edited."""
    query = QueryDict(mutable=True)
    for name in form.fields:
        query.setlist(name, list(filter(None, form.data.getlist(name))))  # type: ignore[attr-defined]
    return query


class _SearchOne(AutocompleteSelect):
    def optgroups(self, name: str, value: Sequence[str], attr: Any = None) -> Any:
        # Django's widget queries the submitted values even when they failed validation.
        return super().optgroups(name, list(filter(is_id, value))[:MAX_TEAMS], attr)


class _SearchMany(_SearchOne, AutocompleteSelectMultiple):
    pass


def _search(widget: type[_SearchOne], model: type[Model], link: str) -> _SearchOne:
    return widget(model._meta.get_field(link), admin.site, attrs={"data-width": "100%"})


class OneRow(forms.ModelChoiceField):  # type: ignore[type-arg]
    """Choose one row by autocomplete. `like` is any model and field that links to `rows`."""

    def __init__(self, rows: QuerySet[Any], like: tuple[type[Model], str], **options: Any) -> None:
        super().__init__(rows, widget=_search(_SearchOne, *like), **options)


class ManyRows(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    def __init__(self, rows: QuerySet[Any], like: tuple[type[Model], str], **options: Any) -> None:
        super().__init__(rows, widget=_search(_SearchMany, *like), **options)

    def clean(self, value: Any) -> Any:
        if len(value or ()) > MAX_TEAMS:
            raise ValidationError(f"Choose at most {MAX_TEAMS}.")
        if not all(map(is_id, value or ())):
            raise ValidationError("Choose from the list.")
        return super().clean(value)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def to_python(self, value: Any) -> date | None:
        try:
            return parse_day(str(value)) if value else None
        except UsageError as error:
            raise ValidationError(sentence(error)) from None


class NameField(forms.CharField):
    """A short, printable name, so that it also works as a command-line argument."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=200, **options)

    def validate(self, value: str) -> None:
        super().validate(value)
        if value and not value.isprintable():
            raise ValidationError("Use printable characters only.")


class _BotSelect(forms.Select):
    def optgroups(self, name: str, value: Iterable[str], attrs: Any = None) -> Any:
        # Keep the given name on offer even if no bot has it now, or saving would clear it.
        known = Bot.objects.order_by().values_list("name", flat=True).distinct()
        names = sorted({*known, *value} - {""})
        self.choices = [("", "The only one with cards"), *zip(names, names, strict=True)]
        return super().optgroups(name, list(value), attrs)


class BotField(forms.CharField):
    """A bot's name. Whether the chosen teams run it is for the form to check."""

    widget = _BotSelect

    def __init__(self) -> None:
        super().__init__(max_length=100, required=False)


class PullRequestField(forms.IntegerField):
    widget = forms.TextInput({"inputmode": "numeric", "class": "short"})
    default_error_messages = {"invalid": "Give only its number, such as 812."}

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=1, max_value=MAX_NUMBER, **options)

    def to_python(self, value: Any) -> int | None:
        return super().to_python((value or "").strip().removeprefix("#"))


class LinesField(forms.CharField):
    """A list of names, one to a line."""

    widget = forms.Textarea({"rows": 3})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return list(initial or ()) != (data or "").splitlines()

    def clean(self, value: Any) -> list[str]:
        lines = [line for line in super().clean(value).splitlines() if line.strip()]
        if len(lines) > MAX_LINES:
            raise ValidationError(f"Give at most {MAX_LINES} lines.")
        return list(map(NameField().clean, lines))
