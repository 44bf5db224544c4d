"""Assemble the API from its routes, and serve its documentation."""

import json
from functools import cached_property
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from ninja import NinjaAPI
from ninja.openapi.docs import DocsBase
from ninja.openapi.schema import OpenAPISchema

from graft.api.errors import handle_errors
from graft.api.routes import (
    allow_lists,
    audits,
    baselines,
    bots,
    compare,
    daily,
    events,
    incidents,
    jobs,
    offboarding,
    policy,
    reports,
    sync,
    teams,
    working_hours,
)
from graft.api.routing import NAMESPACE, JsonParser, JsonRenderer

DESCRIPTION = """
Send `Authorization: Bearer TOKEN` with each request. `graft token create` makes a token.

Days are in UTC. `since` is the first day of a window, and `until` the first that is left out.
Long work answers 202 with a job: poll its `url` until its `state` is `done` or `failed`.
"""


class LocalSwagger(DocsBase):
    """Serve Swagger UI from local files. ninja uses a CDN unless it is an installed app."""

    def render_page(self, request: HttpRequest, api: NinjaAPI, **kwargs: Any) -> HttpResponse:
        options = {"url": self.get_openapi_url(api, kwargs), "validatorUrl": None}
        context = {"api": api, "swagger_settings": json.dumps(options | {"deepLinking": True})}
        return render(request, "ninja/swagger.html", context)


class Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """Cache the schema: it is slow to build, and needs no token."""
        return self._description

    @cached_property
    def _description(self) -> OpenAPISchema:
        return super().get_openapi_schema()


api = Api(
    title="Graft",
    version="1",
    description=DESCRIPTION,
    urls_namespace=NAMESPACE,
    docs=LocalSwagger(),
    parser=JsonParser(),
    renderer=JsonRenderer(),
)
handle_errors(api)
for module in (
    reports,
    compare,
    audits,
    events,
    teams,
    bots,
    sync,
    jobs,
    allow_lists,
    incidents,
    baselines,
    working_hours,
    daily,
    policy,
    offboarding,
):
    api.add_router("", module.routes)
