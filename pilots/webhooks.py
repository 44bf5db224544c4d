"""Takes GitHub's deliveries. Each is only a trigger: a job then reads the live state.

That is why their order does not matter, and why nothing of a body is kept but its ids.
"""

import hmac
import json
import logging
import re
from http import HTTPStatus
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.db import IntegrityError, OperationalError, connection, transaction
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from pydantic import AliasPath, BaseModel, Field, ValidationError

from pilots.jobs.queue import start_job
from pilots.lib.errors import UsageError
from pilots.lib.validation import Id, Number, explain
from pilots.sync.read_queue import request_reads

MAX_BYTES = 25 * 1024 * 1024
FORM = "application/x-www-form-urlencoded"

ABOUT_TEAMS = {"installation", "installation_target"}
ABOUT_REPOSITORIES = {"installation_repositories", "repository"}

# In SQL, because building these in the ORM took most of a delivery's time.
_FIND_TEAM = """
    SELECT repository.id FROM pilots_installation AS team
    LEFT JOIN pilots_repository AS repository
        ON repository.id = %s AND installation_id = team.id AND removed_at IS NULL
    WHERE team.id = %s AND enrolled_at IS NOT NULL AND purge_started_at IS NULL AND NOT made_up
"""
_STORE = """
    INSERT INTO pilots_delivery (guid, installation_id, event, repository_id, number, received_at)
    VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (guid) DO NOTHING
"""

logger = logging.getLogger(__name__)


class Named(BaseModel):
    """The ids that a delivery names."""

    installation: Id | None = Field(None, validation_alias=AliasPath("installation", "id"))
    repository: Id | None = Field(None, validation_alias=AliasPath("repository", "id"))
    pull: Number | None = Field(None, validation_alias=AliasPath("pull_request", "number"))
    issue: Number | None = Field(None, validation_alias=AliasPath("issue", "number"))
    issue_as_pull: object = Field(None, validation_alias=AliasPath("issue", "pull_request"))

    @property
    def number(self) -> int | None:
        return self.pull or (None if self.issue_as_pull is None else self.issue)


@csrf_exempt
@require_POST
def github(request: HttpRequest) -> HttpResponse:
    if not settings.GITHUB_WEBHOOK_SECRET:
        return _reply(HTTPStatus.FORBIDDEN, "webhooks are off: GITHUB_WEBHOOK_SECRET is not set")
    if not (signature := request.headers.get("X-Hub-Signature-256")):
        return _reply(HTTPStatus.UNAUTHORIZED, "no signature: give the App's webhook a secret")
    # `request.body` would stop at Django's limit for forms, which is a tenth of GitHub's.
    if len(body := request.read(MAX_BYTES + 1)) > MAX_BYTES:
        return _reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is over the limit of 25 MiB")
    digest = hmac.digest(settings.GITHUB_WEBHOOK_SECRET.encode(), body, "sha256")
    if not hmac.compare_digest(signature.encode(), f"sha256={digest.hex()}".encode()):
        return _reply(HTTPStatus.UNAUTHORIZED, "the signature does not match GITHUB_WEBHOOK_SECRET")
    try:
        guid, event = _header(request, "X-GitHub-Delivery"), _header(request, "X-GitHub-Event")
        named = _parse(body, is_form=request.content_type == FORM)
    except UsageError as error:
        return _reply(HTTPStatus.BAD_REQUEST, str(error))
    try:
        queued = receive(guid, event, named)
    except (OperationalError, IntegrityError) as error:
        # It is down or busy, or a purge has just taken the team. The error's text may quote a row.
        logger.error("the database raised %s", type(error.__cause__ or error).__name__)
        return _reply(
            HTTPStatus.SERVICE_UNAVAILABLE,
            "the database could not store this now: redeliver it, or leave it to the next sync",
        )
    if queued:
        return _reply(HTTPStatus.ACCEPTED, "accepted")
    return _reply(HTTPStatus.OK, "nothing to do: a repeat, or not about an enrolled team")


def receive(guid: str, event: str, named: Named) -> bool:
    """Store the delivery and queue its work, both or neither. Says whether it did."""
    if (team := named.installation) is None:
        return False
    with connection.cursor() as cursor:
        cursor.execute(_FIND_TEAM, [named.repository, team])
        found = cursor.fetchone()
    if found is None:
        # Anyone can install the App. Such a team is listed, and that is all.
        if event in ABOUT_TEAMS:
            start_job("discover", None)
        return event in ABOUT_TEAMS

    return _store(guid, event, named, team, found[0])


@transaction.atomic
def _store(guid: str, event: str, named: Named, team: int, repository: int | None) -> bool:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(_STORE, [guid, team, event, named.repository, named.number, now])
        if not cursor.rowcount:
            return False
    if event in ABOUT_TEAMS:
        start_job("discover", None)
    # A repository that is new to us may have been added by a delivery yet to come.
    if event in ABOUT_TEAMS | ABOUT_REPOSITORIES or (named.number and not repository):
        start_job("sync", team)
    elif repository and named.number:
        request_reads(team, [(repository, named.number)])
    return True


def _header(request: HttpRequest, name: str) -> str:
    if not re.fullmatch(r"[!-~]{1,100}", value := request.headers.get(name, "")):
        raise UsageError(f"{name} must be 1 to 100 printable characters")
    return value


def _parse(body: bytes, *, is_form: bool) -> Named:
    try:
        return Named.model_validate(json.loads(_payload_field(body) if is_form else body))
    except ValidationError as error:
        raise UsageError(f"the payload's {explain(error.errors()[0])}") from None
    except (ValueError, RecursionError):
        raise UsageError("the body must be JSON, or a form with JSON in `payload`") from None


def _payload_field(form: bytes) -> bytes:
    """Decoded in pieces that each end before a `%`. `parse_qs` takes 40 times the form's size."""
    field = re.search(rb"(?:^|&)payload=([^&]*)", form)
    pieces = re.findall(rb"(?s).{1,65536}[^%]*", field[1].replace(b"+", b" ")) if field else []
    return b"".join(map(unquote_to_bytes, pieces))


def _reply(status: HTTPStatus, message: str) -> HttpResponse:
    """GitHub shows the text beside the delivery, in the App's settings."""
    return HttpResponse(f"{message}\n", "text/plain", status)
