"""Name the cause of a refusal or a failed connection.

GitHub tells its 403s apart only by their text, which is matched here and never passed on.
"""

import socket
from collections.abc import Iterator, Mapping

import requests

from pilots.github import errors
from pilots.github.permissions import READ_PERMISSIONS

_CONNECTION_FAULTS: dict[type[BaseException], str] = {
    requests.exceptions.ProxyError: "the proxy did not pass the request on",
    requests.ConnectTimeout: "it did not accept a connection in time",
    socket.gaierror: "its name could not be looked up",
    ConnectionRefusedError: "it refused the connection",
    ConnectionError: "the connection was cut before it answered",
    requests.exceptions.ChunkedEncodingError: "the connection was cut during its answer",
    TimeoutError: "it stopped in the middle of its answer",
}


def names_allow_list(message: str) -> bool:
    return "ip allow list" in message.lower()


def refusal(status: int, message: str, headers: Mapping[str, str]) -> errors.GitHubError:
    """The error for a 4xx that is neither a rate limit nor a rejected token."""
    if status == 404:
        return errors.Missing("GitHub has no such thing, or hides it (HTTP 404)")
    if status == 451:
        return errors.Forbidden("GitHub blocks the repository for legal reasons (HTTP 451)")
    if status != 403:
        failure = errors.Unreadable if status in (409, 422) else errors.GitHubError
        return failure(f"GitHub rejected a request (HTTP {status})")
    if names_allow_list(message):
        return errors.AddressBlocked()
    if "installation has been suspended" in message:
        return errors.Suspended("the App is suspended on GitHub")
    if "SAML enforcement" in message:
        return errors.Forbidden("the token is not authorised for the organisation's single sign-on")
    accepted = headers.get("x-accepted-github-permissions", "")
    names = [name for key, name in READ_PERMISSIONS.items() if f"{key}=" in accepted]
    advice = f": it needs read access to {' or '.join(names)}" if names else ""
    return errors.Forbidden(f"GitHub denied access (HTTP 403){advice}")


def connection_fault(error: requests.RequestException) -> str:
    chain = list(_chain(error))
    for kind, words in _CONNECTION_FAULTS.items():
        if any(isinstance(link, kind) for link in chain):
            return words
    return "there is no working connection to it"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
