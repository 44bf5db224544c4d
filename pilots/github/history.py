"""Read the pull requests opened in a window, with their timelines, by GraphQL or REST."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from functools import partial
from itertools import chain, takewhile
from typing import NamedTuple
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, Field

from pilots.github.client import Client, QueryError
from pilots.github.errors import Missing, OutOfTime, TooHeavy, Unreadable
from pilots.github.merge_time import CLOSER, merged_at
from pilots.github.paging import Connection, Node, NodePage, as_unreadable
from pilots.github.pulls import COMMITS, LABELS, Commit, pull_pages
from pilots.github.timeline import REST_EVENTS, TimelineEvent, parse_timeline
from pilots.github.values import ACCOUNT_FIELDS, Actor, Value
from pilots.lib.window import Window

PAGE_SIZE = 50


class _Dated(Value):
    created_at: datetime


class History(_Dated):
    """A pull request. Its text is for use in memory only."""

    number: int
    author: Actor = Field(None, validation_alias=AliasChoices("author", "user"))
    is_draft: bool = Field(False, validation_alias=AliasChoices("isDraft", "draft"))
    merged_at: datetime | None = None
    closed_at: datetime | None = None
    body: str | None = Field(None, repr=False)
    labels: Sequence[str] = Field((), repr=False)
    commits: Sequence[Commit] = ()
    events: Sequence[TimelineEvent] = ()

    def is_by(self, logins: Collection[str]) -> bool:
        """Whether its author is one of `logins`, which must be in lower case."""
        return self.author is not None and self.author.login.lower() in logins


class HistoryPage(NamedTuple):
    pulls: list[History]
    reached: datetime
    """The oldest opening time read so far. Reading goes from newest to oldest."""
    next_cursor: str | None = None
    """The cursor from which `through_graphql` can resume. None on the last page."""
    skipped: int = 0
    """How many pull requests GitHub listed but could not return."""


# GraphQL

_TIMELINE = Connection(
    "timelineItems",
    f"""
    __typename
    ... on PullRequestReview {{
        id state submittedAt author {{ {ACCOUNT_FIELDS} }} commit {{ oid }}
    }}
    ... on ReviewRequestedEvent {{
        createdAt requestedReviewer {{ ... on Actor {{ {ACCOUNT_FIELDS} }} }}
    }}
    ... on ReviewDismissedEvent {{ previousReviewState review {{ id }} }}
    ... on ConvertToDraftEvent {{ createdAt }} ... on ReadyForReviewEvent {{ createdAt }}
    ... on ClosedEvent {{ createdAt }} ... on ReopenedEvent {{ createdAt }} {CLOSER}
    ... on HeadRefForcePushedEvent {{ createdAt beforeCommit {{ oid }} afterCommit {{ oid }} }}
    """,
    """itemTypes: [
        PULL_REQUEST_REVIEW, REVIEW_REQUESTED_EVENT, REVIEW_DISMISSED_EVENT,
        CONVERT_TO_DRAFT_EVENT, READY_FOR_REVIEW_EVENT, CLOSED_EVENT, REOPENED_EVENT,
        HEAD_REF_FORCE_PUSHED_EVENT
    ]""",
)
_HISTORY = f"""
    __typename id number isDraft body createdAt mergedAt closedAt author {{ {ACCOUNT_FIELDS} }}
    {LABELS.first_page()} {COMMITS.first_page()} {_TIMELINE.first_page()}
"""


def through_graphql(
    client: Client,
    repository_id: int,
    full_name: str,
    window: Window,
    *,
    base: str = "",
    after: str | None = None,
) -> Iterator[HistoryPage]:
    """Yield pages of pull requests, newest first. An empty `base` means every branch."""
    walk = partial(pull_pages, client, repository_id, full_name, base=base)

    def full_pages(after: str | None) -> Iterator[NodePage]:
        while True:
            try:
                for page in walk(_HISTORY, size=PAGE_SIZE, after=after):
                    yield page
                    after = page.next_cursor
            except TooHeavy:
                # The next one times out even alone. Read only its date, which an outage fails too.
                page = next(walk("createdAt", size=1, after=after))
                yield page._replace(errors=[QueryError("TIMED_OUT", (0,))])
                after = page.next_cursor
            if not after:
                return

    def is_too_new(page: NodePage) -> bool:
        last = page.nodes[-1] if page.nodes else None
        return bool(page.next_cursor and last and _opened_at(last) >= window.end)

    full = full_pages(after)
    first = next(full)
    if is_too_new(first):
        # GitHub cannot start the list at a date, so skip ahead with cheap pages of dates only.
        after = first.next_cursor
        for page in takewhile(is_too_new, walk("createdAt", after=after)):
            after = page.next_cursor
            yield HistoryPage([], window.end, after)
        full = full_pages(after)
    else:
        full = chain([first], full)

    for page in full:
        yield (batch := _read_page(client, page, window))
        if not batch.next_cursor:
            return


def _read_page(client: Client, page: NodePage, window: Window) -> HistoryPage:
    """Read the page's pull requests in the window, and count those that are null or incomplete."""
    incomplete = {error.path[0] for error in page.errors}
    pulls: list[History] = []
    skipped, reached = 0, window.end
    for index, node in enumerate(page.nodes):
        if node is None:
            skipped += 1  # A null has no date, so count it unless a later entry rules it out.
        elif (opened_at := _opened_at(node)) >= window.end:
            skipped = 0  # The nulls so far were newer than this, so also outside the window.
        elif (reached := opened_at) < window.start:
            return HistoryPage(pulls, reached, None, skipped)
        elif index in incomplete:
            skipped += 1
        else:
            try:
                pulls.append(_from_node(client, node))
            except (TooHeavy, Unreadable) as error:
                as_unreadable(client, error)  # raises in an outage
                skipped += 1
            except OutOfTime:
                # Have the job's next step ask for half as many. Skip one that is too slow alone.
                if len(page.nodes) > 1:
                    page.size.failed_at(len(page.nodes))
                    raise
                page.size.forget()
                skipped += 1
    return HistoryPage(pulls, reached, page.next_cursor, skipped)


def has_pulls_against(client: Client, full_name: str, base: str) -> bool:
    """Whether any pull request has ever targeted this branch, which may since be deleted."""
    params = {"state": "all", "base": base, "per_page": 1}
    return bool(client.get(f"/repos/{quote(full_name)}/pulls", params))


def _opened_at(pull: Node) -> datetime:
    return _Dated.parse(pull).created_at


def _from_node(client: Client, node: Node) -> History:
    commits = [item["commit"] for item in COMMITS.read(client, node)]
    return _history(node, LABELS.read(client, node), commits, _TIMELINE.read(client, node))


def _history(pull: Node, labels: list[Node], commits: list[Node], timeline: list[Node]) -> History:
    details = {
        "labels": [label["name"] for label in labels],
        "commits": commits,
        "events": parse_timeline(timeline),
        "merged_at": merged_at(pull, timeline),
    }
    return History.parse(pull | details)


# REST


def through_rest(
    client: Client,
    full_name: str,
    window: Window,
    *,
    base: str = "",
    skipped_authors: Collection[str] = (),
) -> Iterator[HistoryPage]:
    """Yield pull requests newest first, with GETs only. Each timeline includes the commits."""
    order = {"state": "all", "sort": "created", "direction": "desc"}
    listed = client.pages(
        f"/repos/{quote(full_name)}/pulls", order | ({"base": base} if base else {})
    )
    seen = set()  # a pull request opened meanwhile pushes another onto the next page again
    for item in listed:
        pull = _history(item, [], [], [])
        if pull.created_at < window.start:
            return
        if pull.created_at not in window or pull.is_by(skipped_authors) or pull.number in seen:
            continue
        seen.add(pull.number)
        # Use the repository's current name: a former one costs a redirect on each request.
        name = _BaseRepository.parse(item).full_name or full_name
        try:
            timeline = list(client.pages(f"/repos/{quote(name)}/issues/{pull.number}/timeline"))
        except Missing:
            yield HistoryPage([], pull.created_at, skipped=1)
            continue
        commits = [entry for entry in timeline if entry.get("event") == "committed"]
        relevant = [entry for entry in timeline if entry.get("event") in REST_EVENTS]
        whole = _history(item, item.get("labels") or [], commits, relevant)
        yield HistoryPage([whole], pull.created_at)


class _BaseRepository(Value):
    full_name: str | None = Field(None, validation_alias=AliasPath("base", "repo", "full_name"))
