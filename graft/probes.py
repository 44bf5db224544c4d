"""Liveness and readiness probes. Neither needs a sign-in."""

from collections.abc import Callable

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from pilots.lib.command import schema_is_current

View = Callable[[HttpRequest], HttpResponse]


@require_safe
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Liveness. It skips the database, because a restart would not fix an outage there."""
    return _answer("ok")


@require_safe
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    """Readiness: the database is up and fully migrated."""
    try:
        if not schema_is_current():
            return _answer("the database schema is behind", 503)
    except Error:
        return _answer("the database does not answer", 503)
    return _answer("ok")


def middleware(get_response: View) -> View:
    """Answer probes before the host and TLS checks, since they come by IP over plain HTTP."""
    probes: dict[str, View] = {"/healthz": healthz, "/readyz": readyz}
    return lambda request: probes.get(request.path_info, get_response)(request)


def _answer(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status)
