from datetime import datetime
from typing import Self

from ninja import Query, Status
from ninja.errors import AuthorizationError
from pydantic import ConfigDict, Field

from graft.api.access import READ, UNTIED_WRITE, WRITE, Request
from graft.api.paging import Page, Paging, page
from graft.api.routing import Input, Routes
from metrics.side_metrics import Usd
from pilots.app_accounts import app_accounts
from pilots.bots import delete_bot, find_bot, remove_bot, save_bot
from pilots.lib.errors import UsageError
from pilots.lib.validation import Document, Id
from pilots.models import Bot
from pilots.records.bots import BotName, BotRecord, BotSettings

routes = Routes(tags=["Bots"])


class BotToStore(Input, BotSettings):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"login": "review-bot[bot]", "marker": "<!-- card -->"}]}
    )


class Removal(Input):
    delete_data: bool = Field(False, description="Also delete its data. Needs an untied token.")


class BotDocument(Document):
    installation: int
    name: str
    login: str | None
    marker: str | None
    pending_markers: list[str]
    unavailable_markers: list[str]
    repositories: list[int] | None = Field(description="Null means all the team's.")
    monthly_usd: Usd | None
    seat_usd: Usd | None
    seats: int | None
    review_usd: Usd | None
    removed_at: datetime | None

    @classmethod
    def of(cls, bot: Bot) -> Self:
        return cls.model_validate(dict(BotRecord.of(bot)))


class AppAccountDocument(Document):
    login: str
    comments: int = Field(description="Its comments and reviews.")
    pull_requests: int
    repositories: list[int]
    matches: dict[str, int] = Field(description="How many hold each preset's marker.")
    preset: str | None
    bots: list[str] = Field(description="The team's bots that have this account.")


@routes.get("/installations/{id}/bots", auth=READ, response=Page[BotDocument])
def list_bots(request: Request, id: Id, query: Query[Paging]) -> Page[BotDocument]:
    """List a team's bots, with those that were removed and still have data."""
    bots = request.auth.team(id).bots.prefetch_related("repositories")
    return page(request, query, bots, BotDocument.of)


@routes.put("/installations/{id}/bots/{name}", auth=WRITE, response=BotDocument)
def store_bot(request: Request, id: Id, name: BotName, body: BotToStore) -> BotDocument:
    """Add a bot to a team, or replace all the settings of the one with this name."""
    team = request.auth.team(id)
    owned = team.repositories.values_list("pk", flat=True)
    if unknown := set(body.repositories or ()).difference(owned):
        raise UsageError(f"installation {id} has no repository {min(unknown)}")
    return BotDocument.of(save_bot(team, BotRecord(installation=id, name=name, **dict(body))))


@routes.delete("/installations/{id}/bots/{name}", auth=WRITE, response={204: None})
def remove_a_bot(request: Request, id: Id, name: BotName, query: Query[Removal]) -> Status[None]:
    """Remove a bot from a team.

    It is no longer read, and its events are refused. Its data stays, and can still be reported on.
    """
    bot = find_bot(request.auth.team(id), name)
    if query.delete_data and request.auth.tied_to:
        # As for a purge: a team could otherwise erase its votes from a shared pilot.
        raise AuthorizationError(message=f"deleting a bot's data needs {UNTIED_WRITE.needs}")
    (delete_bot if query.delete_data else remove_bot)(bot)
    return Status(204, None)


@routes.get("/installations/{id}/app-accounts", auth=READ, response=list[AppAccountDocument])
def list_app_accounts(request: Request, id: Id) -> list[AppAccountDocument]:
    """List the App accounts that comment on a team's pull requests, the busiest first."""
    return [AppAccountDocument(**found._asdict()) for found in app_accounts(request.auth.team(id))]
