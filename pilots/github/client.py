"""The HTTP client, with retries. It sends only GETs, GraphQL queries and the token exchange."""

import logging
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from time import sleep
from typing import Any, NamedTuple, Protocol, Self
from urllib.parse import urlencode, urljoin, urlsplit

import requests
from django.utils import timezone

from pilots.github import errors
from pilots.github.batch_sizes import Sizes
from pilots.github.limits import PATIENT, Limits, call_within, is_exhausted, seconds_to_wait
from pilots.github.refusals import connection_fault, names_allow_list, refusal

API_VERSION = "2022-11-28"  # the newest that every supported Enterprise Server has
TIMEOUT = (10, 20)  # seconds to connect, and to read; GitHub itself gives up after 10
RETRIES = 3
MAX_WAITS = 5
MAX_REDIRECTS = 3

logger = logging.getLogger(__name__)

Variables = Mapping[str, object]


class Auth(Protocol):
    advice: str
    """What to check when GitHub refuses these credentials."""

    def token(self, client: "Client") -> str: ...

    def wait_to_retry(self) -> float:
        """The seconds after which to send a rejected token again, or 0 if that would not help."""
        return 0

    def discard(self) -> bool:
        """Drop a rejected token. Return whether a new one can be requested."""
        return False


class QueryError(NamedTuple):
    """An error in one field of a GraphQL response. The other fields are still valid."""

    type: str
    path: tuple[str | int, ...]

    @property
    def is_hidden_reviewer(self) -> bool:
        """Whether this is a requested team that the App may not see, which is harmless."""
        return self.type == "FORBIDDEN" and "requestedReviewer" in self.path

    def as_exception(self) -> errors.Unreadable:
        field = next((step for step in reversed(self.path) if isinstance(step, str)), "data")
        field = "an item" if re.fullmatch(r"item\d+", field) else field
        if self.type == "FORBIDDEN":
            return errors.Forbidden(f"GitHub denied access to {field} (FORBIDDEN)")
        failure = errors.Missing if self.type == "NOT_FOUND" else errors.Unreadable
        return failure(f"GitHub left out {field} ({self.type or 'no reason given'})")


class Answer(NamedTuple):
    data: dict[str, Any]
    errors: list[QueryError]


@dataclass
class _Reply:
    response: requests.Response
    body: Any

    @property
    def problems(self) -> list[dict[str, Any]]:
        listed = self.body.get("errors") if isinstance(self.body, dict) else None
        return [problem for problem in listed or () if isinstance(problem, dict)]

    @property
    def is_rate_limit(self) -> bool:
        status, headers = self.response.status_code, self.response.headers
        if status == 403:
            named = re.search("rate limit|abuse detection", self.response.text, re.IGNORECASE)
            return bool(named) or is_exhausted(headers) or "retry-after" in headers
        return status == 429 or any(
            problem.get("type") in ("RATE_LIMIT", "RATE_LIMITED")
            or "rate limit" in str(problem.get("message")).lower()
            for problem in self.problems
        )

    @property
    def is_too_heavy(self) -> bool:
        return self.response.status_code in (502, 504) or any(
            problem.get("type") in ("RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED")
            or (
                not problem.get("path")
                and re.search("timeout|timed ?out|went wrong", str(problem.get("message")))
            )
            for problem in self.problems
        )


def graphql_url(api_url: str) -> str:
    """Derive the GraphQL URL. On Enterprise Server, `/api/v3` becomes `/api/graphql`."""
    return f"{api_url.removesuffix('/v3')}/graphql"


class Client:
    """Sends requests one at a time. Use it in a `with` block, which closes its socket."""

    def __init__(self, api_url: str, auth: Auth, limits: Limits = PATIENT) -> None:
        self.api_url = api_url
        self.auth = auth
        self.limits = limits
        self.requests = 0
        self.sizes: Sizes = {}
        self._session = requests.Session()
        # A no-op auth stops requests from replacing our header with a ~/.netrc login.
        self._session.auth = lambda request: request
        self._session.headers.update(
            {
                "Accept": "application/vnd.github+json",
                "User-Agent": "graft-console",
                "X-GitHub-Api-Version": API_VERSION,
            }
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._session.close()

    def get(self, path: str, params: Variables | None = None) -> Any:
        return self._get(self._url(path, params or {})).body

    def pages(self, path: str, params: Variables | None = None, *, key: str = "") -> Iterator[Any]:
        """Yield every item of a paginated REST list. `key` names the list within a page."""
        url: str | None = self._url(path, {"per_page": 100, **(params or {})})
        seen = set()
        while url and url not in seen:
            seen.add(url)
            reply = self._get(url)
            items = reply.body.get(key) if isinstance(reply.body, dict) else reply.body
            if not isinstance(items, list):
                raise errors.GitHubError("GitHub's answer is not a list; check GITHUB_API_URL")
            yield from items
            url = reply.response.links.get("next", {}).get("url")
        if url:
            raise errors.GitHubError("GitHub's pages run in a circle")

    def query(
        self, query: str, variables: Variables | None = None, *, can_shrink: bool = False
    ) -> Answer:
        """Run a GraphQL query. With `can_shrink`, raise `TooHeavy` instead of retrying it."""
        if re.search(r"\b(mutation|subscription)\b", query):
            raise ValueError("only a query may be sent")
        payload = {"query": query, "variables": variables or {}}
        reply = self._send(graphql_url(self.api_url), self.auth, payload, can_shrink=can_shrink)
        for problem in reply.problems:
            # Check top-level errors only. A deeper one is about another organisation's item.
            if len(problem.get("path") or ()) <= 1 and names_allow_list(str(problem)):
                raise errors.AddressBlocked
        problems = [
            QueryError(str(problem.get("type") or ""), tuple(problem.get("path") or ()))
            for problem in reply.problems
        ]
        data = reply.body.get("data") if isinstance(reply.body, dict) else None
        if not isinstance(data, dict) or any(not problem.path for problem in problems):
            kind = next((problem.type for problem in problems if problem.type), "no reason given")
            raise errors.QueryRejected(f"GitHub rejected a GraphQL query ({kind})")
        return Answer(data, [problem for problem in problems if not problem.is_hidden_reviewer])

    def exchange_token(self, installation_id: int, app: Auth) -> Any:
        url = f"{self.api_url}/app/installations/{installation_id:d}/access_tokens"
        return self._send(url, app, payload={}).body

    def _url(self, path: str, params: Variables) -> str:
        return f"{self.api_url}{path}" + (f"?{urlencode(params)}" if params else "")

    def _get(self, url: str) -> _Reply:
        for _ in range(MAX_REDIRECTS + 1):
            reply = self._send(url, self.auth)
            if not reply.response.is_redirect:
                return reply
            url = urljoin(url, reply.response.headers["location"])
        raise errors.GitHubError("GitHub redirected a request too many times")

    def _send(
        self, url: str, auth: Auth, payload: object = None, *, can_shrink: bool = False
    ) -> _Reply:
        """Send a request, retrying after an outage, a rate limit or a rejected token."""
        failures = waits = 0
        renewed = False
        while True:
            # Get the token on each attempt, because it can expire during a wait.
            token = auth.token(self)
            try:
                reply = self._send_once(url, token, payload)
            except errors.Unavailable as error:
                has_time = self.limits.may_retry and 2**failures < self.limits.seconds_left()
                is_last = failures == RETRIES or not has_time
                if is_last or (can_shrink and isinstance(error, errors.TooHeavy)):
                    raise
                sleep(2**failures)
                failures += 1
                continue
            if reply.is_rate_limit:
                self._wait(reply, waits)
                waits, renewed = waits + 1, False
            elif reply.response.status_code != 401:
                return _checked(reply, may_redirect=payload is None)
            elif 0 < (seconds := auth.wait_to_retry()) < self.limits.seconds_left():
                sleep(seconds)
            elif not renewed and auth.discard():
                renewed = True
            else:
                failure = errors.NewTokenRefused if renewed else errors.BadCredentials
                raise failure(f"GitHub refused the credentials: {auth.advice}")

    def _send_once(self, url: str, token: str, payload: object) -> _Reply:
        host = urlsplit(self.api_url).netloc
        if urlsplit(url)[:2] != urlsplit(self.api_url)[:2] or "\\" in url:
            raise errors.GitHubError(f"GitHub pointed away from {host}, and was not followed")
        if self.limits.max_requests is not None and self.requests >= self.limits.max_requests:
            raise errors.BudgetSpent(self.limits.max_requests)
        if self.limits.deadline and timezone.now() >= self.limits.deadline:
            raise errors.OutOfTime
        if (left := min(self.limits.seconds_left(), self.limits.timeout)) <= 0:
            raise errors.OutOfTime
        self.requests += 1
        request = partial(
            self._session.request,
            "GET" if payload is None else "POST",
            url,
            json=payload,
            headers={"Authorization": f"Bearer {token}"},
            timeout=TIMEOUT,
            allow_redirects=False,
        )
        try:
            response = call_within(min(sum(TIMEOUT), left), request)
        except (requests.ReadTimeout, TimeoutError):
            raise errors.TooHeavy(f"{host} took too long to answer") from None
        except requests.exceptions.SSLError:
            raise errors.Unavailable(
                f"no secure connection to {host}; a private authority needs REQUESTS_CA_BUNDLE"
            ) from None
        except requests.RequestException as error:
            raise errors.Unavailable(f"cannot reach {host}: {connection_fault(error)}") from None
        try:
            reply = _Reply(response, response.json())
        except ValueError:
            if response.status_code in (200, 201):
                raise errors.Unavailable(f"{host} sent no JSON; check GITHUB_API_URL") from None
            reply = _Reply(response, None)
        if reply.is_too_heavy:
            raise errors.TooHeavy(f"{host} could not finish a request in time")
        if response.status_code >= 500:
            # One item in a batch can cause a 500, so let the caller split the batch.
            failure = errors.TooHeavy if response.status_code == 500 else errors.Unavailable
            raise failure(f"{host} is failing (HTTP {response.status_code})")
        return reply

    def _wait(self, reply: _Reply, earlier_waits: int) -> None:
        wait = timedelta(seconds=seconds_to_wait(reply.response.headers, earlier_waits))
        if wait > self.limits.max_wait or earlier_waits == MAX_WAITS:
            raise errors.RateLimited(datetime.now(UTC) + wait)
        logger.warning("waiting %.0f s for GitHub's rate limit", wait.total_seconds())
        sleep(wait.total_seconds())


def _checked(reply: _Reply, *, may_redirect: bool) -> _Reply:
    status = reply.response.status_code
    if status < 300 or (may_redirect and reply.response.is_redirect):
        return reply
    raise refusal(status, reply.response.text, reply.response.headers)
