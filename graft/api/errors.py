"""The API's error body, and the HTTP status of each exception."""

import logging
import math
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.db import IntegrityError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from pydantic_core import ErrorDetails

from pilots.events.rewrites import Rewrite
from pilots.events.schema import BadEvent
from pilots.github import errors as github
from pilots.lib.errors import Aborted, GraftError, InvalidFile, NotFound
from pilots.lib.strict_json import RepeatedKey
from pilots.lib.terminal import one_line
from pilots.lib.validation import Document, explain

logger = logging.getLogger(__name__)

PREFIX = "/api/"
JSON = "application/json"
MAX_PROBLEMS = 20

CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    411: "length_required",
    413: "too_large",
    422: "invalid",
    429: "rate_limited",
    500: "server_error",
    502: "github_failed",
    503: "try_again",
}

_STATUSES: dict[type, int] = {
    NotFound: 404,
    Aborted: 409,
    Rewrite: 409,
    github.GitHubError: 502,
    github.RateLimited: 429,
    # An operator must fix these, so a retry will not help.
    github.BadCredentials: 409,
    github.MissingPermission: 409,
    github.InstallationGone: 409,
}


class InputProblem(Document):
    """One mistake in a request. `where` is such as `since`, `events[3].status` or `line 7`."""

    where: str
    message: str


class ErrorBody(Document):
    code: str
    message: str
    problems: list[InputProblem]


class Failure(Document):
    error: ErrorBody


def failure(status: int, message: str, problems: Sequence[InputProblem] = ()) -> HttpResponse:
    code = CODES.get(status, "error")
    body = Failure(error=ErrorBody(code=code, message=one_line(message), problems=list(problems)))
    return HttpResponse(body.model_dump_json(), content_type=JSON, status=status)


def handle_errors(api: NinjaAPI) -> None:
    handlers: dict[type[Exception], Callable[[HttpRequest, Any], HttpResponse]] = {
        GraftError: _refused,
        ValidationError: _invalid,
        HttpError: _http_error,
        AuthenticationError: _unauthorized,
        RequestDataTooBig: _too_large,
        OperationalError: _database_failed,
        IntegrityError: _database_failed,
    }
    for kind, handler in handlers.items():
        api.add_exception_handler(kind, handler)


def json_errors(
    get_response: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    """Middleware that gives a JSON body to errors outside any route, such as a wrong path."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if not request.path.startswith(PREFIX):
            return get_response(request)
        if "Transfer-Encoding" in request.headers and "Content-Length" not in request.headers:
            # Django would take the body to be empty.
            return failure(411, "send the body with a Content-Length, not in chunks")
        response = get_response(request)
        if (status := response.status_code) >= 400 and response["Content-Type"] != JSON:
            response.content = failure(status, HTTPStatus(status).phrase.lower()).content
            response["Content-Type"] = JSON
            response["Content-Length"] = len(response.content)
        return response

    return middleware


def file_faults(error: InvalidFile) -> list[InputProblem]:
    problems = error.problems[:MAX_PROBLEMS]
    return [InputProblem(where=f"line {line}", message=one_line(text)) for line, text in problems]


def _refused(request: HttpRequest, error: GraftError) -> HttpResponse:
    status = next((_STATUSES[kind] for kind in type(error).__mro__ if kind in _STATUSES), 422)
    if isinstance(error, InvalidFile):
        return failure(status, str(error), file_faults(error))
    if isinstance(error, BadEvent):
        return failure(status, str(error), [InputProblem(where=error.where, message=str(error))])
    if isinstance(error, github.RateLimited):
        wait = max(1, math.ceil((error.until - timezone.now()).total_seconds()))
        response = failure(status, f"GitHub's rate limit lasts for another {wait:,} s")
        response["Retry-After"] = wait
        return response
    return failure(status, str(error))


def _invalid(request: HttpRequest, error: Any) -> HttpResponse:
    problems = [_problem(details) for details in error.errors[:MAX_PROBLEMS]]
    more = f" (and {len(error.errors) - 1:,} more)" if len(error.errors) > 1 else ""
    return failure(422, problems[0].message + more, problems)


def _problem(details: ErrorDetails) -> InputProblem:
    source, *steps = details["loc"]
    where = ""
    # Skip the argument's name (`body`, `query`), and the event type that follows an index.
    for before, step in zip([None, *steps], steps, strict=False):
        if isinstance(step, int):
            where += f"[{step}]"
        elif not isinstance(before, int) and (before, step) != (None, source):
            where += f".{step[:60]}"
    where = where.removeprefix(".") or str(source)
    return InputProblem(where=where, message=one_line(explain({**details, "loc": (where,)})))


def _http_error(request: HttpRequest, error: HttpError) -> HttpResponse:
    if isinstance(error.__cause__, RepeatedKey):
        return failure(error.status_code, str(error.__cause__))
    if isinstance(error.__cause__, ValueError):
        return failure(error.status_code, f"the body is not JSON in UTF-8: {error.__cause__}")
    return failure(error.status_code, str(error))


def _unauthorized(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    response = failure(401, "send a token that is in force, as `Authorization: Bearer TOKEN`")
    response["WWW-Authenticate"] = "Bearer"
    return response


def _too_large(request: HttpRequest, error: RequestDataTooBig) -> HttpResponse:
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE // 1024
    return failure(413, f"the body is over the limit of {limit:,} KiB")


def _database_failed(request: HttpRequest, error: Exception) -> HttpResponse:
    """Answer 503: the database is down or busy, or the request raced with a purge."""
    # Log only the type, because the message may quote a row.
    logger.error("the database raised %s", type(error.__cause__ or error).__name__)
    response = failure(503, "the database could not do this now: send the request again")
    response["Retry-After"] = 5
    return response
