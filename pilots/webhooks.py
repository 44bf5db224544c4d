"""Receive GitHub's webhooks. Each only queues a job, which then reads the live state.

So their order does not matter, and only the ids in a payload are stored. The read of a pull
request is queued by `pilots.sync.read_queue`.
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
from pilots.models import Installation, Repository
from pilots.sync.read_queue import request_reads

MAX_BYTES = 25 * 1024 * 1024
FORM = "application/x-www-form-urlencoded"

TEAM_EVENTS = {"installation", "installation_target"}
REPOSITORY_EVENTS = {"installation_repositories", "repository"}

# Raw SQL: with the ORM here and in `request_reads`, intake on SQLite misses its target.
_STORE = """
    INSERT INTO pilots_delivery (guid, installation_id, event, repository_id, number, received_at)
    VALUES (%s, %s, %s, %s, %s, %s) ON CONFLICT (guid) DO NOTHING
"""

logger = logging.getLogger(__name__)


class PayloadIds(BaseModel):
    """The ids in a delivery's payload."""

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
        ids = _parse(body, is_form=request.content_type == FORM)
    except UsageError as error:
        return _reply(HTTPStatus.BAD_REQUEST, str(error))
    try:
        queued = receive(guid, event, ids)
    except (OperationalError, IntegrityError) as error:
        # An outage, or a lost race. Log only the type: the message may quote a row.
        logger.error("the database raised %s", type(error.__cause__ or error).__name__)
        return _reply(
            HTTPStatus.SERVICE_UNAVAILABLE,
            "the database could not store this now: redeliver it, or leave it to the next sync",
        )
    if queued:
        return _reply(HTTPStatus.ACCEPTED, "accepted")
    return _reply(HTTPStatus.OK, "nothing to do: a repeat, or not about an enrolled team")


def receive(guid: str, event: str, ids: PayloadIds) -> bool:
    """Store the delivery and queue its work in one transaction. False if it is ignored."""
    if (team := ids.installation) is None:
        return False
    if not Installation.objects.enrolled().real().filter(pk=team).exists():
        # Anyone can install the App, so a team that is not enrolled is only listed.
        if event in TEAM_EVENTS:
            start_job("discover", None)
        return event in TEAM_EVENTS

    repositories = Repository.objects.active().filter(installation=team)
    known = ids.repository and repositories.filter(pk=ids.repository).exists()
    try:
        return _store(guid, event, ids, team, ids.repository if known else None)
    except IntegrityError:
        if Installation.objects.enrolled().filter(pk=team).exists():
            raise
        return False  # A purge deleted the team after it was found.


@transaction.atomic
def _store(guid: str, event: str, ids: PayloadIds, team: int, repository: int | None) -> bool:
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(_STORE, [guid, team, event, ids.repository, ids.number, now])
        if not cursor.rowcount:
            return False
    if event in TEAM_EVENTS:
        start_job("discover", None)
    # An unknown repository needs a sync too: the delivery that adds it may arrive later.
    if event in TEAM_EVENTS | REPOSITORY_EVENTS or (ids.number and not repository):
        start_job("sync", team)
    elif repository and ids.number:
        request_reads(team, [(repository, ids.number)])
    return True


def _header(request: HttpRequest, name: str) -> str:
    if not re.fullmatch(r"[!-~]{1,100}", value := request.headers.get(name, "")):
        raise UsageError(f"{name} must be 1 to 100 printable characters")
    return value


def _parse(body: bytes, *, is_form: bool) -> PayloadIds:
    try:
        return PayloadIds.model_validate(json.loads(_payload_field(body) if is_form else body))
    except ValidationError as error:
        raise UsageError(f"the payload's {explain(error.errors()[0])}") from None
    except (ValueError, RecursionError):
        raise UsageError("the body must be JSON, or a form with JSON in `payload`") from None


def _payload_field(form: bytes) -> bytes:
    """Decode a form's `payload` in chunks, because `parse_qs` needs 40 times its memory."""
    field = re.search(rb"(?:^|&)payload=([^&]*)", form)
    pieces = re.findall(rb"(?s).{1,65536}[^%]*", field[1].replace(b"+", b" ")) if field else []
    return b"".join(map(unquote_to_bytes, pieces))


def _reply(status: HTTPStatus, message: str) -> HttpResponse:
    """A plain-text response. GitHub shows it beside the delivery, in the App's settings."""
    return HttpResponse(f"{message}\n", "text/plain", status)
