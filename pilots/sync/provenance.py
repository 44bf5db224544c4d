"""Decide whether an agent or a person wrote a pull request."""

import re
from collections.abc import Iterable, Sequence

from django.conf import settings

from pilots.github.pulls import Commit
from pilots.github.values import Account
from pilots.models.changes import AuthorKind

_FLAGS = re.IGNORECASE | re.MULTILINE
_AGENT_TRAILER = re.compile(r"^[ \t]*graft-agent:(.*)", _FLAGS)
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:[^<\n]*<([^<>\n]*)>", _FLAGS)


def agents_named(texts: Iterable[str]) -> set[str]:
    """The values of the `Graft-Agent` trailers in these descriptions and commit messages."""
    return {name.strip() for text in texts for name in _AGENT_TRAILER.findall(text)} - {""}


def author_kind(author: Account | None, body: str, commits: Sequence[Commit]) -> AuthorKind:
    messages = [commit.message for commit in commits]
    addresses = [commit.author_email or "" for commit in commits]
    addresses += [address for message in messages for address in _CO_AUTHOR.findall(message)]
    by_agent = (
        (author and (author.is_bot or author.login.lower() in settings.GRAFT_AGENT_LOGINS))
        or agents_named([body, *messages])
        or any(item.strip().lower() in settings.GRAFT_AGENT_COAUTHOR_EMAILS for item in addresses)
    )
    return AuthorKind.AGENT if by_agent else AuthorKind.HUMAN
