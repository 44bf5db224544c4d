"""List the findings behind a count on the Compare page."""

from datetime import timedelta

from django import forms
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from gate.compare.document import UNLABELLED
from gate.compare.scope import ON_MERGED, has_outcome
from graft.console.fields import DayField
from graft.console.github_links import thread_url
from graft.console.pages import page, require
from graft.console.views.compare import CompareForm, back_url
from graft.console.views.drill_down import page_of
from pilots.findings.outcomes import FindingOutcome, Severity
from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.lib.window import midnight
from pilots.models import Finding


class FindingFilter(forms.Form):
    """One optional filter for each way in which the Compare page splits its counts."""

    by = forms.CharField(max_length=100, required=False)
    people = forms.BooleanField(required=False)
    outcome = forms.ChoiceField(choices=FindingOutcome.choices, required=False)
    severity = forms.ChoiceField(
        choices=[*Severity.choices, (UNLABELLED, "No label")], required=False
    )
    week = DayField(required=False)
    alone = forms.BooleanField(required=False)

    def condition(self) -> Q:
        """The chosen filters as a `Q`, except the outcome, which the tabs apply."""
        chosen, condition = self.cleaned_data, Q()
        if chosen["people"]:
            condition &= Q(bot=None)
        if chosen["by"]:
            condition &= Q(bot__name=chosen["by"])
        if severity := chosen["severity"]:
            condition &= Q(severity="" if severity == UNLABELLED else severity)
        if week := chosen["week"]:
            start, end = midnight(week), midnight(week) + timedelta(weeks=1)
            condition &= Q(change__opened_at__gte=start, change__opened_at__lt=end)
        return condition & _is_alone() if chosen["alone"] else condition

    def title(self) -> str:
        owner = "people" if self.cleaned_data["people"] else self.cleaned_data["by"]
        return f"Findings by {owner}" if owner else "Findings"

    def in_words(self) -> list[str]:
        chosen = self.cleaned_data
        labels = {
            "severity": f"Severity: {chosen['severity']}",
            "week": f"Week of {chosen['week']}",
            "alone": "Flagged by no other bot",
        }
        return [label for name, label in labels.items() if chosen[name]]


@snapshot()
def findings(request: HttpRequest) -> HttpResponse:
    require(request, "pilots.view_finding")
    choices, narrowed = CompareForm(request.GET), FindingFilter(request.GET)
    if not (choices.is_valid() and narrowed.is_valid()):
        return redirect(back_url(request))
    plan_for_full_scans()
    found = choices.scope.findings().filter(narrowed.condition())
    outcome = narrowed.cleaned_data["outcome"]
    chosen = found.filter(has_outcome(FindingOutcome(outcome)) if outcome else ON_MERGED)
    listing = page_of(request, chosen.order_by("-change", "-key").values_list("pk", flat=True))
    rows = Finding.objects.select_related("bot", "change__repository__installation")
    by_id = rows.in_bulk(listing.object_list)
    return page(
        request,
        "findings",
        narrowed.title(),
        scope=choices.scope,
        scope_query=choices.pinned(),
        listing=listing,
        rows=[(by_id[pk], thread_url(by_id[pk])) for pk in listing],
        tabs=_tabs(found),
        outcome=outcome or None,
        filters=narrowed.in_words(),
    )


def _tabs(found: QuerySet[Finding]) -> list[tuple[str | None, str, int]]:
    """The `outcome` parameter, label and count of each tab that has a finding."""
    counts = found.aggregate(
        merged=Count("pk", filter=ON_MERGED),
        **{each.value: Count("pk", filter=has_outcome(each)) for each in FindingOutcome},
    )
    tabs = [(each.value, each.label, counts[each]) for each in FindingOutcome if counts[each]]
    return [(None, "On merged pull requests", counts["merged"]), *tabs]


def _is_alone() -> Q:
    """Match findings at a place that no other bot flagged. An unknown place matches any."""
    rivals = Finding.objects.filter(change=OuterRef("change"), bot__isnull=False).exclude(
        bot=OuterRef("bot")
    )
    near = rivals.filter(Q(place=None) | Q(place=OuterRef("place")))
    return Q(~Exists(rivals)) | Q(~Exists(near), place__isnull=False)
