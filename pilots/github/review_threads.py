"""Read review threads in two steps: list each pull request's, then read their comments by id.

GitHub charges for every connection that could exist, so one nested query would cost a point for
each pull request. The two steps cost 1 point for 100 pull requests, and 3 for 100 threads.
Text and paths are for use in memory only.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from hashlib import sha256
from typing import NamedTuple

from pydantic import AliasPath, Field

from pilots.github.client import Client
from pilots.github.comments import REACTIONS, Reaction
from pilots.github.errors import Missing, QueryRejected, RepositoryMissing, TooHeavy, Unreadable
from pilots.github.paging import PAGE_INFO, Connection, Node, as_unreadable, pages, read_nodes
from pilots.github.pulls import PullRef, check_repository, read_each
from pilots.github.values import ACCOUNT_FIELDS, Actor, Value

BATCH_SIZE = 100


class ListedThread(Value):
    """What the first step tells of a thread."""

    id: str
    is_outdated: bool
    is_resolved: bool
    resolved_by: Actor
    path: str = Field(repr=False)
    original_line: int | None
    """None for a thread about a whole file."""
    original_start_line: int | None


class ThreadListing(Value):
    """One pull request's threads, without their comments."""

    author: Actor
    updated_at: datetime
    threads: list[ListedThread] = []
    skipped: int = 0
    """How many more threads GitHub failed to list."""

    @property
    def fingerprint(self) -> str:
        """A digest that changes with a new thread or reply, or when one is outdated or resolved.

        A reaction does not change it, because GitHub shows reactions in the second step only.
        """
        flags = [
            (item.id, item.is_outdated, item.is_resolved, item.resolved_by and item.resolved_by.id)
            for item in self.threads
        ]
        return sha256(repr((self.updated_at.timestamp(), flags)).encode()).hexdigest()[:32]


class ThreadComment(Value):
    database_id: int = Field(validation_alias="fullDatabaseId")
    author: Actor
    body: str = Field(repr=False)
    created_at: datetime
    published_at: datetime | None = None

    @property
    def posted_at(self) -> datetime:
        """When others could first see it. A comment in a review is created as a draft."""
        return self.published_at or self.created_at


class ThreadOpening(Value):
    """What is read of the first comment only."""

    id: str
    reactions: list[Reaction] = []
    copilot_severity: str | None = Field(None, validation_alias="copilotCodeReviewSeverity")
    review_body: str = Field(
        "", validation_alias=AliasPath("pullRequestReview", "body"), repr=False
    )


class Thread(NamedTuple):
    listed: ListedThread
    comments: list[ThreadComment]
    """Oldest first. Empty while the thread is a draft, which only its author's token sees."""
    opening: ThreadOpening


_THREAD_FIELDS = """
    id isOutdated isResolved resolvedBy { databaseId login } path originalLine originalStartLine
"""
_PULL_FIELDS = f"updatedAt author {{ {ACCOUNT_FIELDS} }}"
_THREADS = Connection("reviewThreads", _THREAD_FIELDS)
_THREADS_OF_ONE = f"""
    query($owner: String!, $name: String!, $number: Int!, $first: Int!, $after: String) {{
        repository(owner: $owner, name: $name) {{ databaseId pullRequest(number: $number) {{
            {_PULL_FIELDS}
            reviewThreads(first: $first, after: $after) {{
                {PAGE_INFO} nodes {{ {_THREAD_FIELDS} }}
            }}
        }} }}
    }}
"""
_COMMENTS = Connection(
    "comments", f"fullDatabaseId state body createdAt publishedAt author {{ {ACCOUNT_FIELDS} }}"
)


def list_threads(
    client: Client, refs: Sequence[PullRef]
) -> dict[PullRef, ThreadListing | Unreadable]:
    """List each pull request's threads. One that GitHub fails to list is counted in `skipped`."""

    def build(node: Node) -> ThreadListing:
        return ThreadListing.parse(node | {"threads": _THREADS.read(client, node)})

    found = read_each(client, refs, f"{_PULL_FIELDS} {_THREADS.first_page()}", build, BATCH_SIZE)
    for ref, listing in found.items():
        if isinstance(listing, Unreadable) and not isinstance(listing, Missing | RepositoryMissing):
            try:
                found[ref] = list_threads_alone(client, ref)
            except Missing as error:
                found[ref] = Unreadable(str(error))  # callers would take the pull request as gone
            except (TooHeavy, Unreadable) as error:
                found[ref] = as_unreadable(client, error)
    return found


def list_threads_alone(client: Client, ref: PullRef) -> ThreadListing:
    """List one pull request's threads alone. In a batch, one bad thread fails all of them."""
    owner, _, name = ref.full_name.partition("/")
    variables = {"owner": owner, "name": name, "number": ref.number}
    path = ["repository", "pullRequest", "reviewThreads"]
    threads, listed = [], 0
    for page in pages(client, _THREADS_OF_ONE, variables, path):
        check_repository(page.data["repository"], ref.repository_id)
        failed = {error.path[0] for error in page.errors}
        threads += [node for index, node in enumerate(page.nodes) if node and index not in failed]
        listed += len(page.nodes)
    pull = page.data["repository"]["pullRequest"]
    return ThreadListing.parse(pull | {"threads": threads, "skipped": listed - len(threads)})


def read_threads(
    client: Client, listed: Sequence[ListedThread], *, with_review_body: bool = False
) -> Mapping[str, Thread | Unreadable]:
    """Read the threads' comments, keyed by thread id. Reviews' bodies are long, so are optional."""
    fields = "pullRequestReview { body }" if with_review_body else ""
    try:
        return _read_threads(client, listed, f"{fields} copilotCodeReviewSeverity")
    except QueryRejected:
        # Enterprise Server lacks Copilot's field, and one unknown field fails the whole query.
        return _read_threads(client, listed, fields)


def _read_threads(
    client: Client, listed: Sequence[ListedThread], opening_fields: str
) -> dict[str, Thread | Unreadable]:
    fields = f"""
        ... on PullRequestReviewThread {{
            {_COMMENTS.first_page()}
            opening: comments(first: 1) {{
                nodes {{ __typename id {REACTIONS.first_page()} {opening_fields} }}
            }}
        }}
    """
    by_id = {thread.id: thread for thread in listed}
    found: dict[str, Thread | Unreadable] = {}
    for thread_id, node in read_nodes(client, list(by_id), fields, BATCH_SIZE):
        try:
            found[thread_id] = _thread(client, by_id[thread_id], node)
        except (TooHeavy, Unreadable) as error:
            found[thread_id] = as_unreadable(client, error)
    return found


def read_thumbs(client: Client, comment_ids: Sequence[str]) -> dict[str, list[Reaction] | None]:
    """Read only the reactions of inline comments, at 1 point for 100. None if one is unreadable."""
    fields = f"... on PullRequestReviewComment {{ {REACTIONS.first_page()} }}"
    found: dict[str, list[Reaction] | None] = dict.fromkeys(comment_ids)
    for comment_id, node in read_nodes(client, comment_ids, fields, BATCH_SIZE):
        if not isinstance(node, Unreadable):
            with suppress(TooHeavy, Unreadable):
                found[comment_id] = list(map(Reaction.parse, REACTIONS.read(client, node)))
    return found


def thumbs_digest(comments: Iterable[Sequence[Reaction] | None]) -> str:
    """A digest that changes when any of these comments gains or loses a reaction."""
    seen = [
        None if reactions is None else [(r.content, r.created_at.timestamp()) for r in reactions]
        for reactions in comments
    ]
    return sha256(repr(seen).encode()).hexdigest()[:32]


def _thread(client: Client, listed: ListedThread, node: Node | Unreadable) -> Thread:
    if isinstance(node, Unreadable):
        raise node
    if not (first := next(iter(node["opening"]["nodes"] or ()), None)):
        raise Missing("GitHub left out a thread's first comment")
    comments = [item for item in _COMMENTS.read(client, node) if item["state"] != "PENDING"]
    opening = ThreadOpening.parse(first | {"reactions": REACTIONS.read(client, first)})
    return Thread(listed, [ThreadComment.parse(item) for item in comments], opening)
