"""Requests, replies, and the table of routes."""

import re
from dataclasses import dataclass, field
from urllib.parse import urlencode

ROUTES = []


@dataclass
class Reply:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


class Refusal(Exception):
    """Ends a request early with this reply."""

    def __init__(self, status, message="", headers=None):
        self.reply = Reply(status, {"message": message}, headers or {})


@dataclass
class Request:
    github: object
    method: str
    path: str
    params: dict
    headers: object
    json: object
    team: object = None
    """Whose token it carries: None for the App's own, or a personal one."""
    permissions: dict | None = None

    @property
    def query(self):
        return self.json["query"] if self.path == "/graphql" else ""

    @property
    def variables(self):
        return self.json.get("variables") or {} if self.query else {}

    def may_read(self, permission):
        return self.permissions is None or permission in self.permissions

    def sees(self, repository):
        if repository is None or repository.database_id not in self.github.repositories:
            return False
        return self.team is None or repository.public or repository.team is self.team

    def repository(self, full_name):
        if not self.sees(repository := self.github.find_repository(full_name)):
            raise Refusal(404, "Not Found")
        return repository

    def page(self, items, key=None):
        """One page of a REST list, with its `Link` header."""
        size = min(int(self.params.get("per_page", 30)), self.github.page_size)
        page = int(self.params.get("page", 1))
        chosen, headers = items[(page - 1) * size : page * size], {}
        if page * size < len(items):
            params = urlencode({**self.params, "page": page + 1})
            headers["Link"] = f'<{self.github.url}{self.path}?{params}>; rel="next"'
        return Reply(200, {"total_count": len(items), key: chosen} if key else chosen, headers)


def route(path, *, method="GET", needs="metadata", as_app=False):
    """Serve `handler(request, *groups)`, which returns a `Reply` or the JSON of a 200."""

    def add(handler):
        ROUTES.append((method, re.compile(path), needs, as_app, handler))
        return handler

    return add
