"""What the routes of saved reports and saved comparisons share."""

from datetime import date, datetime
from typing import Any, Self

from pydantic import ConfigDict, Field

from gate.models import SavedComparison, SavedReport
from gate.saved.details import SaveDetails, Withdrawal
from graft.api.routing import Input
from pilots.lib.validation import Document, Name


class ReasonToWithdraw(Input):
    model_config = ConfigDict(json_schema_extra={"examples": [{"reason": "The wrong window"}]})

    reason: Name


class SavedSummary(Document):
    id: int
    url: str = Field(description="Where the whole of it is.")
    installations: list[int]
    since: date
    until: date
    note: str
    saved_by: str
    saved_at: datetime
    withdrawal: Withdrawal | None

    @classmethod
    def build(cls, url: str, saved: SavedReport | SavedComparison, **more: Any) -> Self:
        teams = sorted(team.pk for team in saved.teams.all())
        days = {key: saved.document[key] for key in ("since", "until")}
        return cls(
            id=saved.pk, url=url, installations=teams, **days, **dict(SaveDetails.of(saved)), **more
        )
