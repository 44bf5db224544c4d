"""List the votes and pull requests behind a report's counts, using the report's own queries."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from datetime import timedelta
from itertools import accumulate
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Max, Min, Q, QuerySet
from django.http import HttpRequest, HttpResponse, QueryDict

from gate.document import DIMENSIONS, UNKNOWN
from gate.eligibility import Eligibility, effective_votes, opened_pull_requests
from graft.console.fields import DayField, is_id
from graft.console.pages import page, require
from graft.console.views.gate import back_to_gate
from graft.console.views.scope import ScopeForm
from pilots.lib.database import plan_for_full_scans, snapshot
from pilots.lib.ids import MAX_ID, parse_id
from pilots.lib.window import midnight
from pilots.models import Card, Installation, Repository
from pilots.models.cards import Thumb

ROWS_PER_PAGE = 50
PULL_REQUESTS_PER_BLOCK = 500
LOOKUPS = {
    "thumb": "verdict",
    "user": "user_id",
    "team": "card__change__repository__installation",
    "repository": "card__change__repository__full_name",
    "repository_id": "card__change__repository",
} | {name: dimension.column for name, dimension in DIMENSIONS.items() if dimension.column}

FindVotes = Callable[[Q], QuerySet[Any]]
"""Gives the listed votes, on the cards that a filter leaves."""


class VoteFilter(forms.Form):
    """One optional filter for each of the report's breakdowns."""

    eligibility = forms.ChoiceField(
        choices=[(name.lower(), name) for name in Eligibility.names], required=False
    )
    thumb = forms.ChoiceField(choices=Thumb.choices, required=False)
    team = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)
    repository_id = forms.IntegerField(
        label="Repository", min_value=1, max_value=MAX_ID, required=False
    )
    week = DayField(label="Week of", required=False)
    user = forms.IntegerField(label="User id", min_value=1, max_value=MAX_ID, required=False)
    voter = forms.CharField(label="Voter", max_length=200, required=False)

    def __init__(self, query: QueryDict) -> None:
        super().__init__(query)
        for name, dimension in DIMENSIONS.items():
            field = forms.CharField(label=dimension.title, max_length=200, required=False)
            self.fields.setdefault(name, field)

    def narrowing(self) -> dict[str, Any]:
        given = self.cleaned_data.items()
        return {name: value for name, value in given if value and name != "eligibility"}

    def in_words(self) -> list[tuple[object, object]]:
        chosen = self.narrowing()
        for name, rows in (("team", Installation.objects), ("repository_id", Repository.objects)):
            if name in chosen:
                chosen[name] = rows.filter(pk=chosen[name]).first() or chosen[name]
        if "thumb" in chosen:
            chosen["thumb"] = Thumb(chosen["thumb"]).label
        return [(self[name].label, value) for name, value in chosen.items()]

    def condition(self) -> Q:
        condition = Q()
        for name, value in self.narrowing().items():
            if name == "week":
                start = midnight(value)
                condition &= Q(voted_at__gte=start, voted_at__lt=start + timedelta(weeks=1))
            elif name == "voter":
                by_id = Q(user_id=parse_id(value)) if is_id(value) else Q()
                condition &= by_id | Q(user_login__icontains=value.removeprefix("@"))
            else:
                # The report labels a blank value "unknown", and a card may use that word too.
                values = [value, ""] if value == UNKNOWN else [value]
                condition &= Q(**{f"{LOOKUPS[name]}__in": values})
        return condition


@snapshot()
def votes(request: HttpRequest) -> HttpResponse:
    require(request, "gate.view_pilot", "pilots.view_vote")
    choices, narrowed = ScopeForm(request.GET), VoteFilter(request.GET)
    if not (choices.is_valid() and narrowed.is_valid()):
        return back_to_gate(request)
    plan_for_full_scans()
    found = effective_votes(choices.scope).filter(narrowed.condition())
    block = F("card__change") / PULL_REQUESTS_PER_BLOCK
    cells = found.values_list("eligibility", block).annotate(n=Count("*")).order_by()
    name = narrowed.cleaned_data["eligibility"]
    chosen = Eligibility[name.upper()].value if name else None
    counts, blocks = Counter[int](), Counter[int]()
    for eligibility, number, count in cells:
        counts[eligibility] += count
        if chosen in (None, eligibility):
            blocks[number] += count

    def listed(*on_cards: Q) -> QuerySet[Any]:
        rows = effective_votes(choices.scope, *on_cards).filter(narrowed.condition())
        return rows if chosen is None else rows.filter(eligibility=chosen)

    by_voter = request.GET.get("by") == "voter"
    return page(
        request,
        "votes",
        "The votes behind the count",
        scope=choices.scope,
        scope_query=choices.pinned(),
        by_voter=by_voter,
        kept_by_search=[
            (key, value)
            for key, values in request.GET.lists()
            for value in values
            if key not in ("voter", "user", "page")
        ],
        every=counts.total(),
        tabs=[(kind.name.lower(), kind, counts[kind]) for kind in Eligibility if kind in counts],
        eligibility=name,
        filters=narrowed.in_words(),
        **(_voter_totals(request, listed()) if by_voter else _vote_rows(request, listed, blocks)),
    )


def _vote_rows(request: HttpRequest, votes: FindVotes, blocks: Counter[int]) -> dict[str, Any]:
    listing = _page_of_votes(request, votes, blocks)
    return {"listing": listing, "rows": [(vote, Eligibility(vote.eligibility)) for vote in listing]}


def _voter_totals(request: HttpRequest, votes: QuerySet[Any]) -> dict[str, Any]:
    """A page of each voter's totals, the most active first."""
    totals: dict[int, Counter[str]] = defaultdict(Counter)
    logins = {}
    cells = votes.values_list("user_id", "verdict", "eligibility")
    for user, thumb, code, login, n in cells.annotate(Max("user_login"), Count("pk")).order_by():
        logins[user] = login
        totals[user].update({"votes": n, thumb: n, "dropped" if code else "counted": n})
        totals[user]["allowable"] += n if code == Eligibility.NOT_REVIEWER else 0
    ranked = sorted(totals, key=lambda user: (-totals[user]["votes"], user))
    listing = page_of(request, range(len(ranked)))
    keys = ("votes", "up", "down", "counted", "dropped", "allowable")
    voters = [
        {"id": user, "login": logins[user]} | {key: totals[user][key] for key in keys}
        for user in map(ranked.__getitem__, listing)
    ]
    return {"listing": listing, "voters": voters}


@snapshot()
def coverage(request: HttpRequest) -> HttpResponse:
    require(request, "gate.view_pilot", "pilots.view_change")
    choices = ScopeForm(request.GET)
    if not choices.is_valid():
        return back_to_gate(request)
    plan_for_full_scans()
    lacking = "provenance" if request.GET.get("lacking") == "provenance" else "card"
    found = (
        opened_pull_requests(choices.scope)
        .filter(Q(has_card=False) if lacking == "card" else Q(author_kind=""))
        .select_related("repository__installation")
        .order_by("-opened_at", "-pk")
    )
    return page(
        request,
        "coverage",
        "Gaps in coverage",
        scope=choices.scope,
        scope_query=choices.pinned(),
        lacking=lacking,
        listing=page_of(request, found),
    )


def page_of(request: HttpRequest, rows: "QuerySet[Any] | range") -> "Page[Any]":
    found = Paginator(rows, ROWS_PER_PAGE).get_page(request.GET.get("page"))
    found.object_list = list(found.object_list)  # read now, inside the view's snapshot
    return found


def _page_of_votes(request: HttpRequest, votes: FindVotes, blocks: Counter[int]) -> "Page[Any]":
    """Page the votes, newest pull request first, sorting only the id blocks that the page spans."""
    listing = page_of(request, range(blocks.total()))
    if not blocks:
        return listing
    numbers = sorted(blocks, reverse=True)
    before = list(accumulate((blocks[number] for number in numbers), initial=0))
    start, end = listing.start_index() - 1, listing.end_index()
    first, last = bisect_right(before, start) - 1, bisect_left(before, end) - 1
    changes = (
        numbers[last] * PULL_REQUESTS_PER_BLOCK,
        (numbers[first] + 1) * PULL_REQUESTS_PER_BLOCK - 1,
    )
    cards = Card.objects.filter(change__id__range=changes).aggregate(low=Min("pk"), high=Max("pk"))
    near = votes(Q(card__gte=cards["low"], card__lte=cards["high"])).filter(
        card__change__id__range=changes
    )
    rows = (
        near.select_related("card__change")
        .prefetch_related("card__change__repository__installation")
        .order_by("-card__change", "-voted_at", "-pk")
    )
    listing.object_list = list(rows[start - before[first] : end - before[first]])
    return listing
