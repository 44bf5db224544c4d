"""Check that all data for some teams and days is stored, as a verdict requires."""

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date, timedelta

from django.utils import timezone

from pilots.completeness import github, imports, review_threads
from pilots.completeness.gaps import Completeness, Gap, Needed
from pilots.lib.window import Window, midnight, today
from pilots.models import Installation, Repository

CURRENT = timedelta(hours=1)
"""How recent the data must be for a window that includes today."""

Finder = Callable[[Needed], Iterable[Gap]]

PULL_REQUESTS: tuple[Finder, ...] = (
    imports.unfinished_imports,
    github.short_reach,
    github.unlisted_repositories,
    github.unread_pull_requests,
)
"""The gaps that matter to any figure about pull requests."""
VOTES: tuple[Finder, ...] = (
    *PULL_REQUESTS,
    imports.days_not_exported,
    github.unpolled_reactions,
    github.removed_unpolled,
    github.votes_awaiting_read,
    github.refused_role_checks,
)
"""The gaps that matter to the gate."""
FINDINGS: tuple[Finder, ...] = (
    *PULL_REQUESTS,
    imports.threads_not_exported,
    review_threads.unread_threads,
)
"""The gaps that matter to a comparison of bots."""


def check_completeness(
    teams: Iterable[Installation],
    window: Window,
    *,
    repositories: Iterable[Repository] | None = None,
    allowed: Mapping[int, Collection[int]] | None = None,
    finders: Iterable[Finder] = VOTES,
    as_of: date | None = None,
) -> Completeness:
    """Find what is missing, by default in all the teams' repositories. Reads only the database.

    With `as_of`, only the days before it are required.
    Call it in the same snapshot as the figures that it vouches for.
    """
    by_id = {team.pk: team for team in teams}
    if repositories is None:
        repositories = Repository.objects.filter(installation__in=by_id)
    latest = midnight(as_of) if as_of else max(midnight(today()), timezone.now() - CURRENT)
    needed = Needed(
        teams=by_id,
        repositories={repository.pk: repository for repository in repositories},
        start=window.start,
        end=min(window.end, latest),
        window=window,
        allowed=allowed or {},
    )
    gaps = [gap for find in finders for gap in find(needed)]
    until = min([needed.end, *(gap.begins for gap in gaps)]).date()
    return Completeness(
        sorted(gaps, key=lambda gap: gap.team.pk), until if until > window.since else None
    )
