"""Records of allow-lists and pilots. Each holds one team's part."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, Self

from pydantic import model_validator

import gate.audit.records  # noqa: F401  (registers its types)
from gate.allow_lists import ensure_allow_list
from gate.models import AllowListEntry, Pilot, TeamBy
from pilots.lib.validation import Day, Id, Name
from pilots.models import Installation
from pilots.records.base import Ids, register, upsert
from pilots.records.bots import BotName
from pilots.records.teams import TeamRecord


@register
class AllowListEntryRecord(TeamRecord):
    unique = ["allow_list_id", "installation_id", "user_id"]
    replaced = ["login"]

    type: Literal["allow_list_entry"] = "allow_list_entry"
    allow_list: Name
    user_id: Id
    login: Name | None = None

    def names(self) -> Mapping[str, str | None]:
        return {"allow-list": self.allow_list}

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        lists = {name: ensure_allow_list(name) for name in {item.allow_list for item in records}}
        rows = [
            AllowListEntry(
                allow_list=lists[record.allow_list],
                installation_id=record.installation,
                user_id=record.user_id,
                login=record.login or "",
            )
            for record in records
        ]
        upsert(rows, cls.unique, cls.replaced)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        entries = installation.allow_list_entries.order_by("pk")
        return cls.from_rows(entries, allow_list="allow_list__name")


@register
class PilotRecord(TeamRecord):
    """Adds the team to the named pilot, and upserts the pilot's settings."""

    type: Literal["pilot"] = "pilot"
    name: Name
    since: Day
    until: Day | None = None
    bot: BotName | None = None
    allow_list: Name | None = None
    team_by: TeamBy | None = None

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.until and self.until <= self.since:
            raise ValueError("until must be after since")
        return self

    def names(self) -> Mapping[str, str | None]:
        return {"pilot": self.name, "allow-list": self.allow_list}

    @classmethod
    def store(cls, records: Sequence[Self], ids: Ids) -> None:
        for record in records:
            pilot, _ = Pilot.objects.update_or_create(
                name_key=record.name,
                defaults={
                    "name": record.name,
                    "since": record.since,
                    "until": record.until,
                    "bot": record.bot or "",
                    "allow_list": record.allow_list and ensure_allow_list(record.allow_list),
                    "team_by": record.team_by or TeamBy.INSTALLATION,
                },
            )
            pilot.teams.add(record.installation)

    @classmethod
    def export(cls, installation: Installation) -> Iterable[Self]:
        pilots = Pilot.objects.filter(teams=installation)
        return cls.from_rows(pilots, installation="teams", allow_list="allow_list__name")
