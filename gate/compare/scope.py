"""Select the teams, repositories, window and bots for a comparison of stored findings."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import reduce
from itertools import product
from operator import or_

from django.db.models import Q, QuerySet

from gate.bot_on_trial import bots_named
from gate.scope import reportable_teams
from pilots.findings.outcomes import (
    FindingOutcome,
    FindingResponse,
    PullState,
    ResolvedBy,
    outcome_of,
)
from pilots.lib.errors import UsageError
from pilots.lib.window import Window, today
from pilots.models import Bot, Change, Finding, Installation, Repository
from pilots.models.changes import by_counted_author

ON_MERGED = Q(change__merged_at__isnull=False)
"""Matches the findings that count towards a rate."""


@dataclass(frozen=True)
class CompareScope:
    teams: tuple[Installation, ...]
    window: Window
    repositories: tuple[Repository, ...]
    bots: tuple[str, ...] = ()
    """The names that were asked for. Empty means every bot that was active."""

    def pull_requests(self) -> QuerySet[Change]:
        """The pull requests opened in the window, in any state, except by excluded authors."""
        return Change.objects.filter(
            self.window.holds("opened_at"),
            by_counted_author(),
            repository__in=[repository.pk for repository in self.repositories],
            author_id__isnull=False,
        )

    def findings(self) -> QuerySet[Finding]:
        """Every bot's and the people's findings on those pull requests."""
        return Finding.objects.filter(change__in=self.pull_requests())


def resolve_compare_scope(
    *,
    installations: Collection[int],
    since: date,
    until: date | None = None,
    bots: Collection[str] = (),
    repositories: Collection[str] = (),
) -> CompareScope:
    """Validate a comparison's options. `repositories` defaults to all that the teams have."""
    if not installations:
        raise UsageError("name at least one installation")
    window = Window(since, until or today())
    teams = reportable_teams(installations)
    theirs = Repository.objects.filter(installation__in=teams)
    chosen = {theirs.by_name(name) for name in repositories} or theirs
    names = sorted({name.strip().lower() for name in bots})
    known = list(Bot.objects.filter(installation__in=teams))
    for name in names:
        bots_named(name, known)
    return CompareScope(teams, window, tuple(sorted(chosen, key=str)), tuple(names))


def has_outcome(outcome: FindingOutcome) -> Q:
    """The filter for findings with this outcome. It is derived from `outcome_of`, so both agree."""
    if outcome in (FindingOutcome.OPEN, FindingOutcome.ABANDONED):
        return ~ON_MERGED & Q(change__closed_at__isnull=outcome == FindingOutcome.OPEN)
    kinds = product((True, False, None), ("", *FindingResponse.values), ("", *ResolvedBy.values))
    matching = (
        Q(lines_changed=changed, response=response, resolved_by=resolver)
        for changed, response, resolver in kinds
        if outcome_of(PullState.MERGED, changed, response, resolver).outcome == outcome
    )
    return ON_MERGED & reduce(or_, matching)
