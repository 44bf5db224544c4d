"""GitHub errors. Messages never quote a URL or GitHub's own text, as those can name people."""

from collections.abc import Mapping
from datetime import datetime
from typing import TypeVar

from pilots.lib.errors import Aborted, ExitCode

K = TypeVar("K")
V = TypeVar("V")


class GitHubError(Aborted):
    """GitHub gave no usable answer."""


class BadCredentials(GitHubError):
    exit_code = ExitCode.USAGE


class NewTokenRefused(BadCredentials):
    """GitHub accepted the App's key, and then refused the token that it had just given."""


class MissingPermission(GitHubError):
    exit_code = ExitCode.USAGE


class InstallationGone(GitHubError):
    """The App has been uninstalled or suspended."""


class Suspended(InstallationGone):
    """An owner has suspended the App, and can lift that."""


class AddressBlocked(GitHubError):
    def __init__(self) -> None:
        super().__init__("the organisation's IP allow list on GitHub does not admit this server")


class QueryRejected(GitHubError):
    """GitHub ran no part of a GraphQL query, for example because it does not know one field."""


class Unavailable(GitHubError):
    """A transient failure that outlasted the retries."""


class TooHeavy(Unavailable):
    """The request timed out, hit a resource limit or got a 500. A smaller one may succeed."""


class RateLimited(GitHubError):
    """The wait for a rate limit is longer than the caller allows."""

    command_hint = "run again then, or raise --max-wait"

    def __init__(self, until: datetime) -> None:
        super().__init__(f"GitHub's rate limit lasts until {until:%Y-%m-%d %H:%M:%S} UTC")
        self.until = until


class BudgetSpent(GitHubError):
    command_hint = "raise --max-requests"

    def __init__(self, budget: int) -> None:
        super().__init__(f"stopped at the limit of {budget:,} requests")


class OutOfTime(GitHubError):
    """The client's deadline has passed, and the next request was not sent."""

    def __init__(self) -> None:
        super().__init__("GitHub answered too slowly for the work to get anywhere")


class Unreadable(GitHubError):
    """One item could not be read. Other items may still be readable."""


class TimedOut(Unreadable):
    """GitHub is up, but cannot answer for this item even when it is asked for alone."""


class Missing(Unreadable):
    """It does not exist, or is hidden from these credentials."""


class RepositoryMissing(Unreadable):
    """A pull request's repository was not found, so the pull request may well exist."""

    def __init__(self) -> None:
        super().__init__("GitHub did not find the repository (NOT_FOUND)")


class Forbidden(Unreadable):
    """A refusal that is not a rate limit."""


def readable(answers: Mapping[K, V | Unreadable]) -> dict[K, V]:
    return {key: answer for key, answer in answers.items() if not isinstance(answer, Unreadable)}
