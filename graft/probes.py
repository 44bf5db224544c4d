"""What a load balancer or an orchestrator asks. Neither answer needs a sign-in."""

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
    """The process answers. It leaves the database alone, as a restart would not mend that."""
    return _answer("ok")


@require_safe
@never_cache
def readyz(request: HttpRequest) -> HttpResponse:
    """The database answers, and has the schema that this version needs."""
    try:
        if not schema_is_current():
            return _answer("the database schema is behind", 503)
    except Error:
        return _answer("the database does not answer", 503)
    return _answer("ok")


def middleware(get_response: View) -> View:
    """A probe comes by address and without TLS, so it is answered before either is checked."""
    probes: dict[str, View] = {"/healthz": healthz, "/readyz": readyz}
    return lambda request: probes.get(request.path_info, get_response)(request)


def _answer(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{text}\n", content_type="text/plain", status=status)
