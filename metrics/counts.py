"""The counters behind the daily rollup and the report's side metrics.

Every counter must be additive across days and repositories, so accuracy and percentiles do not
belong here.
"""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

from django.db.models import (
    Aggregate,
    BigIntegerField,
    Count,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Sum,
)
from django.db.models.functions import Cast
from pydantic import ConfigDict, NonNegativeInt

from incidents.models import Incident
from pilots.lib.database import Choice, plan_for_full_scans, snapshot
from pilots.lib.validation import Document
from pilots.lib.window import Window, utc_day
from pilots.models import Card, Change, Delivery, Display, PolicyVerdict, Repository, Spend
from pilots.models.cards import CardStatus, DisplayStatus, PolicyOutcome, VerifierStatus
from pilots.models.changes import AuthorKind, by_counted_author, in_repositories

RepositoryDay = tuple[int, date]


class Counts(Document):
    """Event counts for a set of repositories and days."""

    model_config = ConfigDict(extra="forbid", strict=True)

    prs_opened: NonNegativeInt = 0
    prs_opened_agent: NonNegativeInt = 0
    prs_opened_human: NonNegativeInt = 0
    prs_merged: NonNegativeInt = 0
    prs_merged_agent: NonNegativeInt = 0
    prs_merged_human: NonNegativeInt = 0
    prs_closed_unmerged: NonNegativeInt = 0
    cards_ok: NonNegativeInt = 0
    cards_unavailable: NonNegativeInt = 0
    verifier_agree: NonNegativeInt = 0
    verifier_disagree: NonNegativeInt = 0
    verifier_error: NonNegativeInt = 0
    verifier_skipped: NonNegativeInt = 0
    displays_ok: NonNegativeInt = 0
    displays_unavailable: NonNegativeInt = 0
    displays_pending: NonNegativeInt = 0
    calls: NonNegativeInt = 0
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    cost_nanos: NonNegativeInt = 0
    unpriced_calls: NonNegativeInt = 0
    unpriced_tokens: NonNegativeInt = 0
    merged_would_approve: NonNegativeInt = 0
    merged_would_require: NonNegativeInt = 0
    merged_would_block: NonNegativeInt = 0
    merged_no_policy: NonNegativeInt = 0
    merged_policy_invalid: NonNegativeInt = 0
    incidents: NonNegativeInt = 0
    incidents_unlinked: NonNegativeInt = 0
    deliveries: NonNegativeInt = 0

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        sums: Counter[str] = Counter()
        for part in parts:
            sums.update(vars(part))
        return cls(**sums)


@dataclass(frozen=True)
class CounterSource:
    """A queryset, the column that dates its rows, and the aggregates to compute over it."""

    rows: QuerySet[Any]
    time: str
    counters: Mapping[str, Aggregate]
    change: str | None = "change"
    """The column that holds the pull request, or None if rows have a `repository_id` instead."""

    @property
    def repository(self) -> str:
        return "change__repository" if self.change == "change" else "repository_id"

    def within(self, repositories: Collection[int], window: Window) -> QuerySet[Any]:
        ours = Q(repository_id__in=repositories)
        if self.change:
            ours = in_repositories(self.change, repositories)
        return self.rows.filter(window.holds(self.time), ours).order_by()

    def total(
        self, repositories: Collection[int], window: Window, *names: str, **extra: Aggregate
    ) -> dict[str, int]:
        """Compute the named counters (default: all) and any `extra` ones, in one query."""
        counters = {name: self.counters[name] for name in names or self.counters} | extra
        sums = self.within(repositories, window).aggregate(**_aliased(counters))
        return dict(zip(counters, map(_to_int, sums.values()), strict=True))

    def by_day(
        self, repositories: Collection[int], window: Window
    ) -> Iterator[tuple[RepositoryDay, dict[str, int]]]:
        """Stream the counters of each repository and day, in that order, from one query."""
        keys = {"by_repository": F(self.repository), "by_day": utc_day(self.time)}
        groups = self.within(repositories, window).annotate(**keys).values_list(*keys)
        rows = groups.annotate(**_aliased(self.counters)).order_by(*keys)
        for repository, day, *sums in rows.iterator():
            yield (repository, day), dict(zip(self.counters, map(_to_int, sums), strict=True))


def opened() -> CounterSource:
    counters = {"prs_opened": Count("*"), **_each("prs_opened", "author_kind", AuthorKind)}
    return CounterSource(
        Change.objects.filter(by_counted_author()), "opened_at", counters, change="pk"
    )


def merged() -> CounterSource:
    counters = {"prs_merged": Count("*"), **_each("prs_merged", "author_kind", AuthorKind)}
    return CounterSource(
        Change.objects.filter(by_counted_author()), "merged_at", counters, change="pk"
    )


def abandoned() -> CounterSource:
    changes = Change.objects.filter(by_counted_author(), merged_at=None)
    return CounterSource(changes, "closed_at", {"prs_closed_unmerged": Count("*")}, change="pk")


def cards(*filters: Q) -> CounterSource:
    counters = _each("cards", "status", CardStatus) | _each("verifier", "verifier", VerifierStatus)
    return CounterSource(Card.objects.filter(*filters), "created_at", counters)


def displays(*filters: Q) -> CounterSource:
    counters = _each("displays", "status", DisplayStatus)
    return CounterSource(Display.objects.filter(*filters), "shown_at", counters)


def spend(*filters: Q) -> CounterSource:
    unpriced = Q(cost_nanos=None)
    counters: dict[str, Aggregate] = {
        "calls": Count("*"),
        "input_tokens": Sum("input_tokens"),
        "output_tokens": Sum("output_tokens"),
        "cost_nanos": Sum("cost_nanos"),
        "unpriced_calls": Count("pk", filter=unpriced),
        # Cast first, or PostgreSQL adds the two columns in 32 bits and can overflow.
        "unpriced_tokens": Sum(
            Cast("input_tokens", BigIntegerField()) + F("output_tokens"), filter=unpriced
        ),
    }
    return CounterSource(Spend.objects.filter(*filters), "spent_at", counters)


def verdicts() -> CounterSource:
    """One verdict for each merged head: the bot's latest, or else the console's own."""
    better = PolicyVerdict.objects.filter(
        Q(worked_out__lt=OuterRef("worked_out"))
        | Q(worked_out=OuterRef("worked_out"), evaluated_at__gt=OuterRef("evaluated_at")),
        change=OuterRef("change"),
        head_sha=OuterRef("head_sha"),
    )
    final = PolicyVerdict.objects.filter(
        by_counted_author("change__author_login"), ~Exists(better), head_sha=F("change__head_sha")
    )
    counters = _each("merged", "verdict", PolicyOutcome)
    return CounterSource(final, "change__merged_at", counters)


def incidents() -> CounterSource:
    counters = {
        "incidents": Count("*"),
        "incidents_unlinked": Count("pk", filter=Q(culprit_pr=None)),
    }
    return CounterSource(Incident.objects.counted(), "occurred_at", counters, change=None)


def deliveries(repositories: Collection[int]) -> CounterSource:
    # Filter by team as well, because that is the index that deliveries have.
    teams = Repository.objects.filter(pk__in=repositories).values("installation")
    received = Delivery.objects.filter(installation__in=teams)
    return CounterSource(received, "received_at", {"deliveries": Count("*")}, change=None)


@snapshot()
def count_by_day(
    repositories: Collection[int], window: Window, *whose: Q
) -> Iterator[tuple[RepositoryDay, Counts]]:
    """Stream the counts of each repository and day that had any activity, in that order.

    `whose` narrows the cards, displays and spend to some bots.
    """
    plan_for_full_scans()
    sources = [opened(), merged(), abandoned(), verdicts()]
    sources += [cards(*whose), displays(*whose), spend(*whose)]
    sources += [incidents(), deliveries(repositories)]
    streams = (source.by_day(repositories, window) for source in sources)
    for key, parts in groupby(heapq.merge(*streams, key=itemgetter(0)), itemgetter(0)):
        yield key, Counts(**{name: total for _, part in parts for name, total in part.items()})


def _each(prefix: str, field: str, choices: type[Choice]) -> dict[str, Aggregate]:
    return {
        f"{prefix}_{value}": Count("pk", filter=Q(**{field: value})) for value in choices.values
    }


def _aliased(counters: Mapping[str, Aggregate]) -> dict[str, Aggregate]:
    """Prefix the names, because Django rejects an annotation that is named like a field."""
    return {f"sum_{name}": counter for name, counter in counters.items()}


def _to_int(total: Any) -> int:
    """Convert an SQL sum, which is NULL for no rows and can be a Decimal on PostgreSQL."""
    return int(total or 0)
