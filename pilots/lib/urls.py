"""Validate URLs that users configure."""

from urllib.parse import urlsplit

from pilots.lib.errors import BadValue


def web_url(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
        raise BadValue("must be a URL that starts with https:// or http://")
    if url.username or url.query or url.fragment:
        raise BadValue("must have no user, query or fragment")
    return f"{url.scheme}://{url.netloc.lower()}{url.path.rstrip('/')}"
