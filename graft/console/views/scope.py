"""Parse a report's teams, window and allow-list from the query string."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict

from gate.bot_on_trial import SeveralBots
from gate.models import AllowList, Pilot, TeamBy
from gate.scope import Scope, TooEarly, pilot_named, resolve_scope
from graft.console.fields import BotField, DayField, ManyRows, OneRow, query_of
from graft.console.pages import sentence
from pilots.lib.errors import GraftError
from pilots.models import Bot, Card, Installation


class ScopeForm(forms.Form):
    """`pilot` supplies defaults for the other fields. It comes from links, not from the form.

    The form sends `based_on` instead, since a field that someone empties must stay empty.
    """

    pilot = forms.CharField(required=False, max_length=200)
    based_on = forms.CharField(required=False, max_length=200, widget=forms.HiddenInput)
    installation = ManyRows(
        Installation.objects.all(), (Pilot, "teams"), label="Teams", required=False
    )
    bot = BotField()
    since = DayField(label="From", required=False)
    until = DayField(label="Up to, not including", required=False)
    allow_list = OneRow(
        AllowList.objects.all(), (Pilot, "allow_list"), label="Allow-list", required=False
    )
    team_by = forms.ChoiceField(label="Count as a team", choices=TeamBy.choices, required=False)

    scope: Scope
    notice = ""
    """Why there is no report, if the choices are sound but too early or name no bot."""

    def clean(self) -> dict[str, Any]:
        chosen = self.cleaned_data
        if self.errors:
            return chosen
        if not chosen["pilot"] and not (chosen["installation"] and chosen["since"]):
            raise forms.ValidationError("Choose at least one team, and the first day.")
        chosen["pilot"] = chosen["pilot"] or self._unchanged_pilot()
        try:
            self.scope = resolve_scope(
                pilot=chosen["pilot"] or None,
                bot=chosen["bot"] or None,
                installations=[team.pk for team in chosen["installation"]],
                since=chosen["since"],
                until=chosen["until"],
                allow_list=chosen["allow_list"] and chosen["allow_list"].name,
                team_by=TeamBy(chosen["team_by"]) if chosen["team_by"] else None,
            )
        except GraftError as error:
            if isinstance(error, SeveralBots | TooEarly):
                self.notice = sentence(error)
            raise forms.ValidationError(sentence(error)) from None
        return chosen

    def _unchanged_pilot(self) -> str:
        """The pilot that the form was filled from, if only its window or its bot was changed."""
        chosen = self.cleaned_data
        pilot = chosen["based_on"] and Pilot.objects.filter(name_key=chosen["based_on"]).first()
        if not pilot:
            return ""
        planned = (set(pilot.teams.enrolled()), pilot.allow_list, pilot.team_by)
        asked = (set(chosen["installation"]), chosen["allow_list"], chosen["team_by"])
        return pilot.name if asked == planned else ""

    def bot_names(self) -> list[str]:
        """The bots of the chosen teams that have cards or are watched for them."""
        chosen = getattr(self, "cleaned_data", {})
        teams = chosen.get("installation") or Installation.objects.filter(
            pilots__name_key=chosen.get("pilot", "")
        )
        carded = ~Q(marker="") | Exists(Card.objects.filter(bot=OuterRef("pk")))
        bots = Bot.objects.filter(carded, installation__in=teams)
        return sorted(set(bots.values_list("name", flat=True)))

    def pinned(self) -> QueryDict:
        """Return the query with explicit dates, so that a link keeps its window on later days."""
        query = query_of(self)
        query.setlist("based_on", [])
        query.setlist("pilot", [self.scope.pilot] if self.scope.pilot else [])
        query["since"], query["until"] = str(self.scope.window.since), str(self.scope.window.until)
        return query

    def prefilled(self) -> "ScopeForm":
        """Return an unbound form with the resolved choices, including the pilot's defaults."""
        scope, allow_list = self.scope, self.cleaned_data["allow_list"]
        if scope.pilot and not allow_list:
            allow_list = pilot_named(scope.pilot).allow_list
        initial = {
            "based_on": scope.pilot,
            "installation": scope.teams,
            "bot": self.cleaned_data["bot"] or (scope.pilot and pilot_named(scope.pilot).bot),
            "since": scope.window.since,
            "until": scope.window.until,
            "allow_list": allow_list,
            "team_by": scope.team_by,
        }
        return ScopeForm(initial=initial)
