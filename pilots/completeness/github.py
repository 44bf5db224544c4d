"""Find what has yet to be read from GitHub, from the times on each repository and pull request."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Any, TypeVar

from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce

from pilots.completeness.gaps import Gap, Needed
from pilots.jobs.schedules import has_github_app
from pilots.lib.window import midnight
from pilots.lib.wording import counted, listed
from pilots.models import Card, Change, Installation, Reviewer, Vote
from pilots.models.changes import NEEDS_READ, POLLED
from pilots.sync.reach import can_have_reactions, listed_until, required_reach

T = TypeVar("T")

OPENED = Coalesce("opened_at", "seen_at")
NOT_ON_GITHUB = Q(author_id=None, read_due_at=None, read_at__isnull=False)
"""A pull request that the bot reported, and that GitHub says it does not have."""


def is_collected(team: Installation) -> bool:
    """Whether the team's data comes from GitHub, and not only from imports."""
    if team.made_up:
        return False
    # Permissions or a sync prove access to GitHub. Events count too: their cards may get thumbs.
    seen = team.permissions is not None or team.synced_at is not None
    return seen or bool(team.first_event_at and _is_readable(team))


def short_reach(needed: Needed) -> Iterator[Gap]:
    """Find teams whose sync does not reach back to the window's start."""
    repositories = (needed.repositories[pk] for pk in _collected(needed))
    short = ((each.pk, each.synced_from) for each in repositories)
    late = ((pk, reach) for pk, reach in short if reach and reach > needed.start)
    for team, reaches in _by_team(needed, late):
        fact = f"The sync reaches back only to {max(reaches):%Y-%m-%d}, after the window starts."
        required = required_reach(team)
        since = None if required and required <= needed.start else needed.window.since
        yield gap_closed_by("sync", "sync_too_recent", team, needed.start, fact, since=since)


def unlisted_repositories(needed: Needed) -> Iterator[Gap]:
    """Find teams with no complete sync since the window's end."""
    untils = (
        (repository.pk, (listed_until(repository) or needed.start, repository.full_name))
        for repository in (needed.repositories[pk] for pk in _collected(needed))
    )
    by_team = dict(_by_team(needed, untils))
    for team in filter(is_collected, needed.teams.values()):
        behind = [(until, name) for until, name in by_team.get(team, ()) if until < needed.end]
        # Check the team's `synced_at` too. Only it shows that the listed pull requests were also
        # read, and that no repository has been added since.
        begins = min([team.synced_at or needed.start, *(until for until, _ in behind)])
        if begins < needed.end or not team.synced_at:
            where = f" in {listed([name for _, name in behind])}" if behind else ""
            fact = f"Changes{where} are not synced from {max(begins, needed.start):%Y-%m-%d} on."
            yield gap_closed_by("sync", "sync_behind", team, begins, fact)


def unread_pull_requests(needed: Needed) -> Iterator[Gap]:
    """Find pull requests that were never fully read, or were due a read before the window's end.

    A read queued after the end is not a gap, or the verdict would flap at each push.
    """
    changes = Change.objects.filter(NEEDS_READ, ~NOT_ON_GITHUB, repository__in=_collected(needed))
    never = changes.filter(updated_at=None).annotate(begins=OPENED)
    overdue = changes.exclude(updated_at=None).annotate(begins=F("read_due_at"))
    rows = [
        (pk, (begins, f"{needed.repositories[pk].full_name}#{number}"))
        for unread in (never, overdue)
        for pk, number, begins in unread.filter(begins__lt=needed.end).values_list(
            "repository", "number", "begins"
        )
    ]
    for team, pulls in _by_team(needed, rows):
        names = listed([name for _, name in sorted(pulls)])
        fact = f"Not read from GitHub yet: {counted(len(pulls), 'pull request')} ({names})."
        yield gap_closed_by("sync", "pull_requests_unread", team, min(pulls)[0], fact)


def unpolled_reactions(needed: Needed) -> Iterator[Gap]:
    """Find pull requests of any age not polled since the window's end. Thumbs send no webhook."""
    changes = Change.objects.filter(repository__in=_collected(needed)).exclude(author_id=None)
    for team, found in _by_team(needed, _unpolled(changes, needed.end)):
        begins, count = min(found)[0], sum(count for _, count in found)
        fact = (
            f"Reactions from {max(begins, needed.start):%Y-%m-%d} on are not all read, "
            f"on {counted(count, 'pull request')}."
        )
        yield gap_closed_by("sweep", "sweep_behind", team, begins, fact)


def removed_unpolled(needed: Needed) -> Iterator[Gap]:
    """Find repositories that left the App when their reactions were over a day out of date.

    Later votes are not part of the pilot. One day's lag is allowed, because the sweep is daily.
    """
    due = {
        pk: min(needed.end, midnight(repository.removed_at.date()) - timedelta(days=1))
        for pk, repository in needed.repositories.items()
        if repository.removed_at and repository.synced_through
    }
    changes = Change.objects.filter(
        Exists(Card.objects.filter(change=OuterRef("pk"))),
        repository__in=[pk for pk in due if due[pk] > needed.start],
        polled_at__isnull=False,
    )
    for pk, (begins, _) in _unpolled(changes, needed.end):
        if begins < due[pk]:
            yield Gap(
                "repository_removed",
                needed.team_of(pk),
                begins,
                f"{needed.repositories[pk]} left the App with its reactions last read on "
                f"{begins:%Y-%m-%d}.",
                "Give the App that repository again, or end the window on that day.",
            )


def votes_awaiting_read(needed: Needed) -> Iterator[Gap]:
    """Votes that cannot be counted until their pull request's author is known."""
    active = [pk for pk, repository in needed.repositories.items() if not repository.removed_at]
    unread = Change.objects.filter(
        NEEDS_READ, ~NOT_ON_GITHUB, author_id=None, repository__in=active
    )
    if not unread.exists():
        return
    votes = _votes_by_voter(needed, Q(card__change__in=unread))
    for team, found in _by_team(needed, votes):
        count, begins = sum(count for *_, count in found), min(found)[0]
        fact = f"Held back until their pull requests are read: {counted(count, 'vote')}."
        gap = gap_closed_by("sync", "votes_awaiting_sync", team, begins, fact)
        if not gap.job and not is_collected(team):
            gap = gap._replace(remedy="Import a `change` record for each of those pull requests.")
        yield gap


def refused_role_checks(needed: Needed) -> Iterator[Gap]:
    """Votes by reviewers whose role GitHub has not been asked for, or would not tell."""
    unknown = Reviewer.objects.filter(role_unknown=True, verified=False)
    if not unknown.exists():
        return
    changes = unknown.filter(change__repository__in=needed.repositories).values("change")
    by_them = Exists(unknown.filter(change=OuterRef("card__change"), user_id=OuterRef("user_id")))
    votes = _votes_by_voter(needed, Q(by_them, card__change__in=changes))
    for team, found in _by_team(needed, votes):
        if found := [row for row in found if row[1] not in needed.allowed.get(team.pk, ())]:
            voters = counted(len({user for _, user, _ in found}), "reviewer")
            held = counted(sum(count for *_, count in found), "vote")
            fact = (
                f"GitHub has not told the role of {voters}, who cast {held}. Those count once "
                "it answers, or once the reviewers are on the allow-list."
            )
            yield gap_closed_by("sync", "roles_unknown", team, min(found)[0], fact)


def _is_readable(team: Installation) -> bool:
    return has_github_app() and team.is_active_on_github


def gap_closed_by(
    job: str, code: str, team: Installation, begins: datetime, fact: str, since: date | None = None
) -> Gap:
    """Build a gap that `job` closes. If the App cannot read the team, the remedy says so."""
    if _is_readable(team):
        return Gap(code, team, begins, fact, "Run {}.", job, since)
    restore = "Restore the App on GitHub" if has_github_app() else "Set the App's credentials"
    return Gap(code, team, begins, fact, f"{restore}, or choose days that are complete.")


def _collected(needed: Needed) -> list[int]:
    """The ids of the repositories that are read from GitHub."""
    teams = {pk for pk, team in needed.teams.items() if is_collected(team)}
    return [
        pk
        for pk, repository in needed.repositories.items()
        if repository.installation_id in teams and not repository.removed_at
    ]


def _by_team(
    needed: Needed, rows: Iterable[tuple[int, T]]
) -> Iterable[tuple[Installation, list[T]]]:
    """Group pairs of a repository id and a value by the repository's team."""
    grouped = defaultdict(list)
    for repository, value in rows:
        grouped[needed.team_of(repository)].append(value)
    return grouped.items()


def _unpolled(changes: QuerySet[Change], end: datetime) -> list[tuple[int, tuple[datetime, int]]]:
    """For each repository: the oldest poll time and the count of those last polled before `end`."""
    stale = changes.alias(polled=POLLED).filter(polled__lt=end).filter(can_have_reactions())
    rows = stale.values_list("repository").annotate(first=Min(POLLED), count=Count("*"))
    return [(pk, (first, count)) for pk, first, count in rows.order_by("repository_id")]


def _votes_by_voter(needed: Needed, which: Q) -> Iterator[tuple[int, tuple[Any, int, int]]]:
    """For each repository and voter: the time of their first vote, their id, and their votes."""
    rows = (
        Vote.objects.filter(needed.window.holds("voted_at"), which)
        .values_list("card__change__repository", "user_id")
        .annotate(first=Min("voted_at"), count=Count("*"))
    )
    return ((pk, (first, user, count)) for pk, user, first, count in rows)
