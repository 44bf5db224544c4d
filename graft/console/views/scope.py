"""Parse a report's teams, window and allow-list from the query string."""

from typing import Any

from django import forms
from django.http import QueryDict

from gate.models import AllowList, Pilot, TeamBy
from gate.scope import Scope, pilot_named, resolve_scope
from graft.console.fields import DayField, ManyRows, OneRow
from graft.console.pages import errors_on
from pilots.models import Installation


class ScopeForm(forms.Form):
    """`pilot` supplies defaults for the other fields. It comes from links, not from the form."""

    pilot = forms.CharField(required=False, max_length=200)
    installation = ManyRows(
        Installation.objects.all(), (Pilot, "teams"), label="Teams", required=False
    )
    bot = forms.CharField(
        required=False, max_length=100, help_text="Empty means the only one with cards."
    )
    since = DayField(label="From", required=False)
    until = DayField(label="Up to, not including", required=False)
    allow_list = OneRow(
        AllowList.objects.all(), (Pilot, "allow_list"), label="Allow-list", required=False
    )
    team_by = forms.ChoiceField(label="Count as a team", choices=TeamBy.choices, required=False)

    scope: Scope

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if self.errors:
            return chosen
        if not chosen["pilot"] and not (chosen["installation"] and chosen["since"]):
            raise forms.ValidationError("Choose at least one team, and the first day.")
        with errors_on(self):
            self.scope = resolve_scope(
                pilot=chosen["pilot"] or None,
                bot=chosen["bot"] or None,
                installations=[team.pk for team in chosen["installation"]],
                since=chosen["since"],
                until=chosen["until"],
                allow_list=chosen["allow_list"] and chosen["allow_list"].name,
                team_by=TeamBy(chosen["team_by"]) if chosen["team_by"] else None,
            )
        return chosen

    def pinned(self) -> QueryDict:
        """Return the query with explicit dates, so that a link keeps its window on later days."""
        query = QueryDict(mutable=True)
        for name in self.fields:
            query.setlist(name, list(filter(None, self.data.getlist(name))))  # type: ignore[attr-defined]
        query["since"], query["until"] = str(self.scope.window.since), str(self.scope.window.until)
        return query

    def prefilled(self) -> "ScopeForm":
        """Return an unbound form with the resolved choices, including the pilot's defaults."""
        scope, allow_list = self.scope, self.cleaned_data["allow_list"]
        if scope.pilot and not allow_list:
            allow_list = pilot_named(scope.pilot).allow_list
        initial = {
            "installation": scope.teams,
            "bot": self.cleaned_data["bot"] or (scope.pilot and pilot_named(scope.pilot).bot),
            "since": scope.window.since,
            "until": scope.window.until,
            "allow_list": allow_list,
            "team_by": scope.team_by,
        }
        return ScopeForm(initial=initial)
