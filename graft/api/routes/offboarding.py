from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from ninja import Query
from pydantic import Field

from graft.api.access import UNTIED_WRITE, Request
from graft.api.paging import Page, PagingByTeam, page
from graft.api.routes.jobs import ACCEPTED, accepted
from graft.api.routing import Input, Routes, given
from pilots.lib.database import batched
from pilots.lib.validation import Id, Name
from pilots.models import PurgeReceipt
from pilots.purge.job import queue_purge, start_purge
from pilots.purge.operations import Purge, check_confirmation, preview_purge
from pilots.records.files import format_record
from pilots.records.store import BATCH_SIZE, export_records

routes = Routes(tags=["Export and purge"])

JSON_LINES = "application/jsonl"
AS_JSON_LINES: dict[str, Any] = {"responses": {200: {"content": {JSON_LINES: {}}}}}


class PurgeRequest(Input):
    confirm: Name = Field(description="The team's account name.", examples=["acme"])
    dry_run: bool = Field(False, description="Only count what would go.")
    even_if_active: bool = Field(False, description="Though the App is still installed.")
    clear_notes: bool = Field(False, description="Also clear the shared notes that do not name it.")


@routes.get(
    "/installations/{id}/export", auth=UNTIED_WRITE, response=None, openapi_extra=AS_JSON_LINES
)
def export_installation(request: Request, id: Id) -> StreamingHttpResponse:
    """Get all that is stored for a team, as records.

    Unlike a report, it says who voted for what.
    """
    batches = batched(export_records(request.auth.team(id)), BATCH_SIZE)
    chunks = ("".join(f"{format_record(record)}\n" for record in batch) for batch in batches)
    return StreamingHttpResponse(chunks, content_type=JSON_LINES)


@routes.post("/installations/{id}/purge", auth=UNTIED_WRITE, response={200: Purge, **ACCEPTED})
def purge_installation(request: Request, id: Id, body: PurgeRequest) -> Purge | HttpResponse:
    """Delete all that is stored about a team, for good.

    A dry run answers 200 with the counts, and the notes on reports that the team shares.
    Otherwise the finished job's `result` is the receipt, also if the team is already purged.
    """
    is_gone = not request.auth.teams().filter(pk=id).exists()
    if is_gone and not body.dry_run and PurgeReceipt.objects.filter(installation_id=id).exists():
        return accepted(request, queue_purge(id))
    team = request.auth.team(id)
    if body.dry_run:
        check_confirmation(team, body.confirm)
        return preview_purge(team, clear_all_notes=body.clear_notes)
    return accepted(
        request,
        start_purge(
            team, body.confirm, even_if_active=body.even_if_active, clear_notes=body.clear_notes
        ),
    )


@routes.get("/purges", auth=UNTIED_WRITE, response=Page[Purge])
def list_purges(request: Request, query: Query[PagingByTeam]) -> Page[Purge]:
    """List the receipts of purges, newest first."""
    receipts = PurgeReceipt.objects.filter(**given(installation_id=query.installation))
    return page(request, query, receipts.order_by("-pk"), Purge.of_receipt)
