"""What every route shares: strict input, a stated scope and documented errors."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, get_type_hints
from urllib.parse import urljoin

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.datastructures import MultiValueDict
from ninja import Router
from ninja.parser import Parser
from ninja.renderers import JSONRenderer
from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from gate.scope import MAX_TEAMS
from graft.api.access import BearerToken
from graft.api.errors import JSON, Failure
from pilots.lib.errors import UsageError
from pilots.lib.strict_json import parse_json
from pilots.lib.validation import Document, Id, Name

NAMESPACE = "api"

RepositoryName = Annotated[Name, Field(description="As `OWNER/NAME`.", examples=["acme/api"])]
TeamIds = Annotated[list[Id], Field(max_length=MAX_TEAMS)]


class Input(Document):
    """A body or a query. Unknown keys are refused, so a typo cannot fall back to a default."""

    model_config = ConfigDict(extra="forbid", defer_build=False)


class JsonParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body)

    def parse_querydict(
        self, data: "MultiValueDict[str, str]", list_fields: list[str], request: HttpRequest
    ) -> dict[str, Any]:
        """Accept query keys in camel case or snake case, as a body does."""
        spelt = MultiValueDict({to_camel(key): values for key, values in data.lists()})
        return super().parse_querydict(spelt, list_fields, request)


class JsonRenderer(JSONRenderer):
    def render(self, request: HttpRequest, data: Any, *, response_status: int) -> bytes:
        """Write values as the commands' `--json` does. Django's encoder would round times."""
        return to_json(data)


class Routes(Router):
    """Each route must give `auth` and `response`, and calls its input `query` or `body`."""

    def add_api_operation(
        self, path: str, methods: list[str], view_func: Callable[..., Any], **options: Any
    ) -> None:
        auth: BearerToken = options["auth"]
        answers = options["response"]
        answers = answers if isinstance(answers, dict) else {200: answers}
        summary, _, more = inspect.cleandoc(view_func.__doc__ or "").partition("\n\n")
        options |= {
            "response": {**answers, frozenset(["default"]): Failure},
            "operation_id": view_func.__name__,
            "summary": summary.removesuffix("."),
            "description": f"{more}\n\nNeeds {auth.needs}.".strip(),
            "by_alias": True,
            "openapi_extra": _documented_errors(options["openapi_extra"] or {}),
        }
        super().add_api_operation(path, methods, _known_parameters_only(view_func), **options)


def _documented_errors(extra: dict[str, Any]) -> dict[str, Any]:
    too_long = {"description": "From the web server, for a URL of over 4,000 characters"}
    errors = {414: {**too_long, "content": {"text/html": {}}}, "default": {"description": "Error"}}
    return {**extra, "responses": {**extra.get("responses", {}), **errors}}


def _known_parameters_only(view: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse unknown query parameters. ninja ignores them, so `?dryRun=true` would purge."""
    query = get_type_hints(view).get("query")
    known = [to_camel(name) for name in query.model_fields] if query else []

    @wraps(view)
    def checked(request: HttpRequest, **arguments: Any) -> Any:
        for key in request.GET:
            if to_camel(key) not in known:
                takes = ", ".join(known) or "none"
                raise UsageError(f"unknown query parameter {key[:40]!r}: this route takes {takes}")
        return view(request, **arguments)

    return checked


def absolute(request: HttpRequest, path: str) -> str:
    return urljoin(settings.GRAFT_PUBLIC_URL or request.build_absolute_uri("/"), path)


def url_of(request: HttpRequest, route: str, row_id: object) -> str:
    return absolute(request, reverse(f"{NAMESPACE}:{route}", args=[row_id]))


def with_location(status: int, shown: Any) -> HttpResponse:
    """Respond with a document, and with its `url` in the Location header."""
    return HttpResponse(shown.model_dump_json(), JSON, status, headers={"Location": shown.url})


def given(**filters: object) -> dict[str, object]:
    """Drop the filters that the caller left out."""
    return {lookup: value for lookup, value in filters.items() if value is not None}
