"""A team on the GitHub stand-in whose bot is watched, and the deliveries that GitHub would send."""

import hmac
import json
from datetime import timedelta
from urllib.parse import urlencode
from uuid import uuid4

from pilots.completeness.check import check_completeness
from pilots.lib.window import Window, today
from pilots.models import Installation, Vote
from tests.support import rows
from tests.support.github.server import WEBHOOK_SECRET
from tests.support.github.world import moment

CARD, WORKING, FAILED = "<!-- lint:card -->", "Lint is working", "Lint has failed"
_START = moment()


def ago(days=0, hours=0, minutes=0):
    """A time before the tests began, which is the same whenever it is asked for."""
    return _START - timedelta(days=days, hours=hours, minutes=minutes)


def card_source(installation=rows.TEAM, **keys):
    markers = {"marker": CARD, "pending_markers": [WORKING], "unavailable_markers": [FAILED]}
    named = {"installation": installation, "login": "lint[bot]"}
    return {"type": "card_source", **named, **markers, **keys}


def stored_votes():
    """Each as when its card was made, who cast it and their thumb, oldest first."""
    votes = Vote.objects.order_by("voted_at", "user_id")
    return list(votes.values_list("card__created_at", "user_login", "verdict"))


def gaps():
    """The codes of what is missing from the last week."""
    week = Window(today() - timedelta(7), today())
    return [gap.code for gap in check_completeness(Installation.objects.all(), week).gaps]


def news_of(pull):
    """The part of a `pull_request` payload that matters, and some text that must not be kept."""
    return {
        "installation": {"id": pull.repository.team.id},
        "repository": {"id": pull.repository.database_id},
        "pull_request": {"number": pull.number, "title": pull.title, "body": pull.body},
    }


def delivery(payload, event="pull_request", *, guid=None, form=False, secret=WEBHOOK_SECRET):
    """The body and headers of a signed delivery. Bytes are sent as they are."""
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    body = urlencode({"payload": body}).encode() if form else body
    return body, {
        "Content-Type": "application/x-www-form-urlencoded" if form else "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": str(uuid4()) if guid is None else guid,
        "X-Hub-Signature-256": f"sha256={hmac.digest(secret.encode(), body, 'sha256').hex()}",
    }
