"""Find the pull requests whose review threads are missing. The gate does not need those."""

from collections.abc import Iterator

from django.db.models import Count, Min

from pilots.completeness.gaps import Gap, Needed
from pilots.completeness.github import gap_closed_by, is_collected
from pilots.findings.owners import thread_owners, threads_unread
from pilots.lib.wording import counted
from pilots.models import Change
from pilots.models.changes import by_counted_author


def unread_threads(needed: Needed) -> Iterator[Gap]:
    for team in filter(is_collected, needed.teams.values()):
        if not (owners := thread_owners(team)):
            continue
        unread = Change.objects.filter(
            threads_unread(owners),
            by_counted_author(),
            repository__in=[pk for pk in needed.repositories if needed.team_of(pk) == team],
            opened_at__range=(needed.start, needed.end),
            author_id__isnull=False,
        ).exclude(opened_at=needed.end)
        readable = []
        rows = unread.values_list("repository").annotate(first=Min("opened_at"), count=Count("*"))
        for pk, first, count in rows.order_by("repository_id"):
            if (repository := needed.repositories[pk]).removed_at:
                fact = f"The App lost {repository} before its review threads were all read."
                remedy = "Give the App that repository again, or leave it out."
                yield Gap("threads_unread", team, first, fact, remedy)
            else:
                readable.append((first, count))
        if readable:
            pulls = counted(sum(count for _, count in readable), "pull request")
            fact = f"The review threads of {pulls} are not read yet."
            yield gap_closed_by("sync", "threads_unread", team, min(readable)[0], fact)
