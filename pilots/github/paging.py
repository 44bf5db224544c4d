"""GraphQL pagination and batching. A page or batch that times out is retried at half the size."""

import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

from pilots.github.batch_sizes import BatchSize
from pilots.github.client import Answer, Client, QueryError, Variables
from pilots.github.errors import GitHubError, Missing, TimedOut, TooHeavy, Unreadable

PAGE_INFO = "pageInfo { hasNextPage endCursor }"

T = TypeVar("T")
Node = dict[str, Any]


class NodePage(NamedTuple):
    nodes: list[Node | None]
    next_cursor: str | None
    errors: list[QueryError]
    """Their paths start at the index of the node that is incomplete."""
    data: Node
    """The whole response, for fields selected outside the connection."""
    size: BatchSize
    """The size of the pages that follow, which a reader may lower."""

    def whole(self) -> list[Node]:
        """Return the nodes, or raise if GitHub reported an error in any of them."""
        if self.errors:
            raise self.errors[0].as_exception()
        return [node for node in self.nodes if node]


def pages(
    client: Client,
    query: str,
    variables: Variables,
    path: Sequence[str],
    *,
    size: int = 100,
    after: str | None = None,
) -> Iterator[NodePage]:
    """Yield each page of the connection at `path`. The query takes `$first` and `$after`."""
    first = _size_of(client, query, size)
    to_nodes = (*path, "nodes")
    while True:
        try:
            paging = {"first": first.now, "after": after}
            answer = client.query(query, {**variables, **paging}, can_shrink=first.now > 1)
        except TooHeavy:
            if first.now == 1:
                first.forget()
                raise
            first.failed_at(first.now)
            continue
        first.succeeded_at(first.now)
        for error in answer.errors:
            if error.path[: len(to_nodes)] != to_nodes or error.path == to_nodes:
                raise error.as_exception()
        connection: Any = answer.data
        for step in path:
            if (connection := connection.get(step)) is None:
                raise Missing(f"GitHub left out {step} (NOT_FOUND)")
        cursor = next_cursor(connection)
        if cursor and cursor == after:
            raise GitHubError("GitHub's pages run in a circle")
        within = [QueryError(error.type, error.path[len(to_nodes) :]) for error in answer.errors]
        yield NodePage(connection["nodes"] or [], cursor, within, answer.data, first)
        if not (after := cursor):
            return


class Connection(NamedTuple):
    """A list within a node. Its first page comes with the node, and `read` fetches the rest."""

    name: str
    fields: str
    arguments: str = ""

    def first_page(self, size: int = 100) -> str:
        return self._select(f"first: {size}")

    def read(self, client: Client, owner: Node) -> list[Node]:
        """Return all the list's nodes. `owner` must include `__typename` and `id`."""
        if (connection := owner[self.name]) is None:
            return []
        nodes = [node for node in connection["nodes"] or () if node]
        if cursor := next_cursor(connection):
            selection = self._select("first: $first, after: $after")
            query = f"""
                query($id: ID!, $first: Int!, $after: String) {{ node(id: $id) {{
                    ... on {owner["__typename"]} {{ {selection} }}
                }} }}
            """
            for page in pages(
                client, query, {"id": owner["id"]}, ["node", self.name], after=cursor
            ):
                nodes += page.whole()
        return nodes

    def _select(self, paging: str) -> str:
        return f"{self.name}({paging} {self.arguments}) {{ {PAGE_INFO} nodes {{ {self.fields} }} }}"


def in_batches(
    client: Client,
    items: Sequence[T],
    ask: Callable[[Sequence[T]], tuple[str, Variables]],
    size: int,
    *,
    optional: str = "",
) -> Iterator[tuple[T, Node | Unreadable]]:
    """Query items in batches. `ask` builds a query that aliases the nth item as `item<n>`.

    An item is still returned if GitHub does not find its `optional` field, which is then null.
    """
    if not items:
        return
    most = _size_of(client, ask(items[:1])[0], size)
    start, follows_time_out = 0, False
    # After a single item times out, send the next alone too, or each would repeat the halving.
    while batch := items[start : start + (1 if follows_time_out else most.now)]:
        try:
            answer = _ask_batch(client, *ask(batch), is_single=len(batch) == 1)
        except TooHeavy as error:
            if len(batch) > 1:
                most.failed_at(len(batch))
                continue
            most.forget()
            follows_time_out = True
            yield batch[0], as_unreadable(client, error)
        else:
            most.succeeded_at(len(batch))
            follows_time_out = False
            failed = {
                error.path[0]: error
                for error in answer.errors
                if (error.type, *error.path[1:]) != ("NOT_FOUND", optional)
            }
            for index, item in enumerate(batch):
                alias = f"item{index}"
                if alias in failed:
                    yield item, _failure(failed[alias])
                else:
                    yield item, answer.data.get(alias) or Missing("GitHub has no such thing")
        start += len(batch)


def ask_repositories(
    items: Sequence[tuple[str, Mapping[str, str | int]]], selection: str, fragment: str = ""
) -> tuple[str, Variables]:
    """Build a query for `in_batches`. Each item is a repository's name, and its variables."""
    variables: dict[str, str | int] = {}
    selected = []
    field = f"repository(owner: $owner, name: $name) {{ {selection} }}"
    for n, (full_name, own) in enumerate(items):
        owner, _, name = full_name.partition("/")
        variables |= {f"{key}{n}": v for key, v in {"owner": owner, "name": name, **own}.items()}
        selected.append(f"item{n}: " + re.sub(r"\$\w+", rf"\g<0>{n}", field))
    declared = (
        f"${key}: {'Int' if isinstance(v, int) else 'String'}!" for key, v in variables.items()
    )
    return f"query({', '.join(declared)}) {{ {' '.join(selected)} }} {fragment}", variables


def read_nodes(
    client: Client, ids: Sequence[str], fields: str, size: int
) -> Iterator[tuple[str, Node | Unreadable]]:
    """Read `fields` of nodes by their ids, in batches. The results keep the order of `ids`."""

    def ask(batch: Sequence[str]) -> tuple[str, Variables]:
        declared = ", ".join(f"$id{n}: ID!" for n in range(len(batch)))
        selected = " ".join(f"item{n}: node(id: $id{n}) {{ ...Fields }}" for n in range(len(batch)))
        fragment = f"fragment Fields on Node {{ __typename id {fields} }}"
        variables = {f"id{n}": node_id for n, node_id in enumerate(batch)}
        return f"query({declared}) {{ {selected} }} {fragment}", variables

    return in_batches(client, ids, ask, size)


def as_unreadable(client: Client, error: TooHeavy | Unreadable) -> Unreadable:
    """Treat an error as one item's failure. Raises instead if a probe shows GitHub is down."""
    if isinstance(error, Unreadable):
        return error
    client.query("query { __typename }")
    return TimedOut(str(error))


def _failure(error: QueryError) -> Unreadable:
    """An item's failure. It is `Missing` only for the item itself, and never for a part of it."""
    failure = error.as_exception()
    is_of_a_part = isinstance(failure, Missing) and len(error.path) > 1
    return Unreadable(str(failure)) if is_of_a_part else failure


def _ask_batch(client: Client, query: str, variables: Variables, *, is_single: bool) -> Answer:
    """Send a batch. On a time-out, retry a single item once, and leave a batch to the caller."""
    if is_single:
        with suppress(TooHeavy):
            return client.query(query, variables, can_shrink=True)
    return client.query(query, variables, can_shrink=True)


def _size_of(client: Client, query: str, largest: int) -> BatchSize:
    return BatchSize(client.sizes, f"{zlib.crc32(query.encode()):08x}", largest)


def next_cursor(connection: Node) -> str | None:
    info = connection["pageInfo"]
    return str(info["endCursor"]) if info["hasNextPage"] else None
