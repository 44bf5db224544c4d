"""Executes GraphQL as GitHub does: with its paging rules, limits and shape of errors.

The schema is a small part of GitHub's, so that tests need no npm. `published.py` has the real one.
"""

import functools
import re
from base64 import b64decode, b64encode
from datetime import datetime

import graphql

from tests.support.github.cost import cost_of
from tests.support.github.protocol import route
from tests.support.github.world import Account, stamp

MAX_NODES = 500_000
LIGHT_LIST = "nodes { number createdAt updatedAt }"
_parts = []
_resolvers = {}


class Failure(Exception):
    """An error in one field, with GitHub's `type` for it."""

    def __init__(self, type, message="Resource not accessible by integration"):
        super().__init__(message)
        self.type = type


def add_schema(sdl):
    """Add types, or `extend` those of another module."""
    _parts.append(sdl)


def connection_type(name, node):
    return f"type {name} {{ nodes: [{node}] pageInfo: PageInfo! totalCount: Int! }}"


def resolver(type_name, field_name, needs=None):
    """Serve a field by `function(source, request, **arguments)`.

    For a connection it returns the whole list, and is not given `first`, `last` or `after`.
    """

    def add(function):
        _resolvers[type_name, field_name] = (function, needs)
        return function

    return add


@functools.cache
def schema():
    return graphql.build_schema("\n".join(_parts))


@functools.cache
def _checked(query):
    document = graphql.parse(query)
    return document, graphql.validate(schema(), document)


@functools.cache
def _attribute(field_name):
    return re.sub("[A-Z]", lambda match: f"_{match[0].lower()}", field_name)


def _resolve(source, info, **arguments):
    request = info.context
    is_connection = graphql.get_named_type(info.return_type).name.endswith("Connection")
    paging = [arguments.pop(key, None) for key in ("first", "last", "after") if is_connection]
    if found := _resolvers.get((info.parent_type.name, info.field_name)):
        function, needs = found
        if needs and not request.may_read(needs):
            raise Failure("FORBIDDEN")
        value = function(source, request, **arguments)
    elif isinstance(source, dict):
        value = source[info.field_name]
    else:
        value = getattr(source, _attribute(info.field_name))
    if is_connection and value is not None:
        return _page(list(value), info, *paging)
    if isinstance(value, Account) and value.deleted:
        return None
    return stamp(value) if isinstance(value, datetime) else value


def _page(items, info, first, last, after):
    asked = {node.name.value for node in info.field_nodes[0].selection_set.selections}
    if not 1 <= (first or last or 0) <= 100 and asked != {"totalCount"}:
        raise ValueError(f"{info.field_name} needs first or last, from 1 to 100")
    size = min(first or last or 0, info.context.github.page_size)
    start = int(b64decode(after)) if after else max(len(items) - size, 0) if last else 0
    chosen = items[start : start + size]
    end = start + len(chosen)
    if info.field_name == "pullRequests" and LIGHT_LIST in info.context.query:
        info.context.listed += len(chosen)
    elif info.field_name == "pullRequests":
        info.context.weight += len(chosen)
    cursor = b64encode(str(end).encode()).decode() if chosen else None
    more = {"hasNextPage": end < len(items), "hasPreviousPage": start > 0, "endCursor": cursor}
    return {"nodes": chosen, "totalCount": len(items), "pageInfo": more}


def _type_of(value, *_):
    return value["__typename"] if isinstance(value, dict) else value.typename


@route("/graphql", method="POST")
def execute(request):
    if re.match(r"\s*mutation", request.query):
        request.github.writes.append(request.query)
    document, mistakes = _checked(request.query)
    assert not mistakes, mistakes[0].message
    if unknown := [name for name in request.github.unknown_fields if name in request.query]:
        problem = {"path": ["query", unknown[0]], "extensions": {"code": "undefinedField"}}
        return {"errors": [problem | {"message": f"Field '{unknown[0]}' doesn't exist"}]}
    points, nodes = cost_of(document, request.variables)
    assert nodes <= MAX_NODES
    request.github.points += points
    request.weight, request.listed, request.timed_out = 0, 0, False
    result = graphql.execute_sync(
        schema(),
        document,
        context_value=request,
        variable_values=request.variables,
        field_resolver=_resolve,
        type_resolver=_type_of,
    )
    github = request.github
    too_many = request.weight > github.most_at_once or request.listed > github.most_listed
    if request.timed_out or too_many:
        github.time_out()
    errors = []
    for error in result.errors or ():
        if not isinstance(error.original_error, Failure):
            raise error
        errors.append({"type": error.original_error.type, "path": error.path, "message": "No."})
    return {"data": result.data} | ({"errors": errors} if errors else {})
