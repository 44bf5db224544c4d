from django.db import transaction
from pydantic import Field

from graft.api.access import INGEST, Request
from graft.api.routing import Input, Routes
from graft.tokens import bot_of
from pilots.events.intake import take_events
from pilots.events.schema import MAX_EVENTS, Event
from pilots.lib.validation import Document

routes = Routes(tags=["Events"])

EXAMPLE = {
    "type": "card",
    "repository": 10,
    "number": 812,
    "key": "run-1",
    "status": "ok",
    "created_at": "2026-11-10T12:00:00Z",
}


class EventBatch(Input):
    events: list[Event] = Field(max_length=MAX_EVENTS, examples=[[EXAMPLE]])


class EventsTaken(Document):
    accepted: int = Field(description="Events in the batch, new or stored already.")
    awaiting_sync: int = Field(description="Its pull requests that have yet to be read.")


@routes.post("/events", auth=INGEST, response=EventsTaken)
def send_events(request: Request, body: EventBatch) -> EventsTaken:
    """Report a bot's cards, displays, button votes, spend and policy verdicts.

    The batch is stored whole or not at all, and sending it again changes nothing.
    """
    with transaction.atomic():  # a refused batch must not leave a new bot behind
        unread = take_events(bot_of(request.auth.token), body.events)
    return EventsTaken(accepted=len(body.events), awaiting_sync=unread)
