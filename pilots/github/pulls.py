"""List the pull requests that have changed, and read their current state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple, Self, TypeVar

from pydantic import AliasPath, Field

from pilots.github.client import Client, QueryError, Variables
from pilots.github.errors import Missing, RepositoryMissing, TimedOut, TooHeavy, Unreadable
from pilots.github.merge_time import CLOSER, merged_at
from pilots.github.paging import (
    PAGE_INFO,
    Connection,
    Node,
    NodePage,
    as_unreadable,
    ask_repositories,
    in_batches,
    next_cursor,
    pages,
)
from pilots.github.values import ACCOUNT_FIELDS, Actor, Value
from pilots.lib.window import Window

BATCH_SIZE = 50

T = TypeVar("T")


class PullRef(NamedTuple):
    """Identifies a pull request. Queries use the name; the id detects a reused name."""

    repository_id: int
    full_name: str
    number: int


class Listed(Value):
    number: int
    created_at: datetime
    updated_at: datetime


class ListedPage(NamedTuple):
    pulls: list[Listed]
    next_cursor: str | None
    unreadable: int
    """How many entries GitHub returned as null."""
    before_refusal: int | None
    """How many of `pulls` precede the first entry that exists and was refused, if there is one."""

    @classmethod
    def of(
        cls, nodes: list[Node | None], next_cursor: str | None, errors: Sequence[QueryError] = ()
    ) -> Self:
        pulls = [Listed.parse(node) for node in nodes if node]
        refused = [int(error.path[0]) for error in errors if error.type != "NOT_FOUND"]
        before = sum(map(bool, nodes[: min(refused)])) if refused else None
        return cls(pulls, next_cursor, nodes.count(None), before)

    def hides_a_change(self, since: datetime) -> bool:
        """Whether GitHub refused an entry that may have been updated at or after `since`."""
        recent = sum(pull.updated_at >= since for pull in self.pulls)
        return self.before_refusal is not None and self.before_refusal <= recent

    def changed_since(self, since: datetime) -> "ListedPage":
        """Cut the list off at the first pull request that was last updated before `since`."""
        changed = [pull for pull in self.pulls if pull.updated_at >= since]
        is_last = len(changed) < len(self.pulls)
        return self._replace(pulls=changed, next_cursor=None if is_last else self.next_cursor)


class Opened(Value):
    number: int
    author: Actor
    created_at: datetime
    merged_at: datetime | None
    closed_at: datetime | None


class FoundRepository(Value):
    id: int = Field(validation_alias="databaseId")
    full_name: str = Field(validation_alias="nameWithOwner")


class Commit(Value):
    message: str = Field(repr=False)
    author_email: str | None = Field(
        None, validation_alias=AliasPath("author", "email"), repr=False
    )


class Review(Value):
    author: Actor
    state: str
    author_association: str


class ReviewRequest(Value):
    requested_reviewer: Actor = None
    """None for a team, or for a deleted account."""


class Reviewing(Value):
    """Who has been asked to review, at any time, and who has reviewed."""

    author: Actor
    requests: list[ReviewRequest]
    reviews: list[Review]


class PullRequest(Listed, Reviewing):
    """A live pull request. Its text is for use in memory only."""

    body: str = Field(repr=False)
    labels: list[str] = Field(repr=False)
    head_sha: str = Field(validation_alias="headRefOid")
    merged_at: datetime | None
    closed_at: datetime | None
    commits: list[Commit]
    is_draft: bool
    draft_events: list[object] = Field(validation_alias=AliasPath("draftEvents", "nodes"))
    """The first time that it became ready for review, or a draft, if it ever did."""

    @property
    def never_ready(self) -> bool:
        """Whether it was opened as a draft, and has been one ever since."""
        return self.is_draft and not (self.draft_events or self.merged_at)


LABELS = Connection("labels", "name")
COMMITS = Connection("commits", "commit { message author { email } }")
_REVIEWS = Connection("reviews", f"state authorAssociation author {{ {ACCOUNT_FIELDS} }}")
_REQUESTS = Connection(
    "timelineItems",
    """... on ReviewRequestedEvent {
        requestedReviewer { __typename ... on User { databaseId login } }
    }""",
    "itemTypes: [REVIEW_REQUESTED_EVENT]",
)
_REVIEWING = f"author {{ {ACCOUNT_FIELDS} }} {_REQUESTS.first_page()} {_REVIEWS.first_page()}"
_LAST_CLOSING = f"""
    closings: timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {{ nodes {{ {CLOSER} }} }}
"""
_PULL_REQUEST = f"""
    number body headRefOid createdAt updatedAt mergedAt closedAt isDraft
    draftEvents: timelineItems(
        first: 1, itemTypes: [READY_FOR_REVIEW_EVENT, CONVERT_TO_DRAFT_EVENT]
    ) {{ nodes {{ __typename }} }}
    {LABELS.first_page()} {COMMITS.first_page()} {_REVIEWING}
    {_LAST_CLOSING}
"""
_REPOSITORY = """
    query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) {
        databaseId nameWithOwner pullRequests(first: 1) { totalCount }
    } }
"""
_OPENED = f"number createdAt mergedAt closedAt author {{ {ACCOUNT_FIELDS} }} {_LAST_CLOSING}"
_LISTED = "number createdAt updatedAt"


def find_repository(client: Client, full_name: str) -> FoundRepository:
    """Look up a repository by a present or former name, and check that its pulls can be read."""
    owner, _, name = full_name.partition("/")
    answer = client.query(_REPOSITORY, {"owner": owner, "name": name})
    if answer.errors:
        raise answer.errors[0].as_exception()
    return FoundRepository.parse(answer.data.get("repository"))


def pull_pages(
    client: Client,
    repository_id: int,
    full_name: str,
    fields: str,
    *,
    order: str = "CREATED_AT",
    base: str = "",
    size: int = 100,
    after: str | None = None,
) -> Iterator[NodePage]:
    """Yield pages of a repository's pull requests, latest first. An empty `base` means any."""
    query = f"""
        query($owner: String!, $name: String!, $base: String, $first: Int!, $after: String) {{
            repository(owner: $owner, name: $name) {{ databaseId pullRequests(
                first: $first, after: $after, baseRefName: $base,
                orderBy: {{field: {order}, direction: DESC}}
            ) {{ {PAGE_INFO} nodes {{ {fields} }} }} }}
        }}
    """
    owner, _, name = full_name.partition("/")
    variables = {"owner": owner, "name": name, **({"base": base} if base else {})}
    path = ["repository", "pullRequests"]
    for page in pages(client, query, variables, path, size=size, after=after):
        check_repository(page.data["repository"], repository_id)
        yield page


def opened_pulls(
    client: Client, repository: FoundRepository, window: Window
) -> Iterator[Opened | None]:
    """Yield those opened in the window, newest first, and None for each that cannot be read."""
    undated = 0  # A null has no date, so count it unless a later entry rules it out.
    for page in pull_pages(client, repository.id, repository.full_name, _OPENED):
        for index, node in enumerate(page.nodes):
            if node is None:
                undated += QueryError("NOT_FOUND", (index,)) not in page.errors
                continue
            pull = Opened.parse(node | {"mergedAt": _merged_at(node)})
            if pull.created_at < window.end:
                yield from [None] * undated
            undated = 0
            if pull.created_at < window.start:
                return
            if pull.created_at in window:
                failed = {error.path[1] for error in page.errors if error.path[0] == index}
                # If merged, ignore an error in `closings`: a token needs commit access to read it.
                yield None if failed - ({"closings"} if node["mergedAt"] else set()) else pull
    yield from [None] * undated


def changed_pulls(
    client: Client, repository_id: int, full_name: str, since: datetime, after: str | None = None
) -> Iterator[ListedPage]:
    """Yield pages of the pull requests updated at or after `since`, latest first."""
    by_update = pull_pages(
        client, repository_id, full_name, _LISTED, order="UPDATED_AT", after=after
    )
    for page in by_update:
        listed = ListedPage.of(page.nodes, page.next_cursor, page.errors).changed_since(since)
        yield listed
        if not listed.next_cursor:
            return


def first_pages(client: Client, names: Mapping[int, str], size: int) -> dict[int, ListedPage]:
    """The latest `size` pull requests of many repositories, which are given as names by id.

    A repository that meets any error is left out: `changed_pulls` can then tell the cause.
    """
    paging = f"first: {size:d}, orderBy: {{field: UPDATED_AT, direction: DESC}}"
    fields = f"databaseId pullRequests({paging}) {{ {PAGE_INFO} nodes {{ {_LISTED} }} }}"

    def ask(batch: Sequence[int]) -> tuple[str, Variables]:
        fragment = f"fragment Fields on Repository {{ {fields} }}"
        return ask_repositories([(names[pk], {}) for pk in batch], "...Fields", fragment)

    found = {}
    with suppress(Unreadable):
        for pk, node in in_batches(client, list(names), ask, len(names)):
            if isinstance(node, TimedOut):
                break  # Stop, or bisecting for more slow repositories could use up a job's step.
            if isinstance(node, dict) and node["databaseId"] == pk:
                listed = node["pullRequests"]
                found[pk] = ListedPage.of(listed["nodes"] or [], next_cursor(listed))
    return found


def read_pulls(client: Client, refs: Sequence[PullRef]) -> dict[PullRef, PullRequest | Unreadable]:
    def build(node: Node) -> PullRequest:
        return PullRequest.parse(
            _with_reviewing(client, node)
            | {
                "mergedAt": _merged_at(node),
                "labels": [label["name"] for label in LABELS.read(client, node)],
                "commits": [item["commit"] for item in COMMITS.read(client, node)],
            }
        )

    return read_each(client, refs, _PULL_REQUEST, build)


def read_reviewing(
    client: Client, refs: Sequence[PullRef]
) -> dict[PullRef, Reviewing | Unreadable]:
    return read_each(
        client, refs, _REVIEWING, lambda node: Reviewing.parse(_with_reviewing(client, node))
    )


def read_each(
    client: Client,
    refs: Sequence[PullRef],
    fields: str,
    build: Callable[[Node], T],
    size: int = BATCH_SIZE,
) -> dict[PullRef, T | Unreadable]:
    """Read `fields` of pull requests in batches. One that fails does not fail the others.

    `Missing` means that GitHub has the repository, and no such pull request in it.
    """

    def ask(batch: Sequence[PullRef]) -> tuple[str, Variables]:
        return ask_repositories(
            [(ref.full_name, {"number": ref.number}) for ref in batch],
            "databaseId pullRequest(number: $number) { ...Fields }",
            f"fragment Fields on PullRequest {{ __typename id {fields} }}",
        )

    found: dict[PullRef, T | Unreadable] = {}
    for ref, repository in in_batches(client, refs, ask, size, optional="pullRequest"):
        if isinstance(repository, Unreadable):
            found[ref] = RepositoryMissing() if isinstance(repository, Missing) else repository
            continue
        try:
            check_repository(repository, ref.repository_id)
            node = repository["pullRequest"]
            found[ref] = build(node) if node else Missing("GitHub has no such pull request")
        except Missing as error:
            found[ref] = Unreadable(str(error))
        except (TooHeavy, Unreadable) as error:
            found[ref] = as_unreadable(client, error)
    return found


def _merged_at(node: Node) -> str | None:
    return merged_at(node, filter(None, node["closings"]["nodes"] or ()))


def _with_reviewing(client: Client, node: Node) -> Node:
    return node | {"requests": _REQUESTS.read(client, node), "reviews": _REVIEWS.read(client, node)}


def check_repository(node: Node, repository_id: int) -> None:
    if node["databaseId"] != repository_id:
        raise Unreadable("another repository now has its name")
