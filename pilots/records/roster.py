"""Work out which bot each record is about, without storing anything."""

from collections.abc import Sequence

from pilots.card_presets import app_login, name_card_source
from pilots.lib.errors import UsageError
from pilots.models import Bot, Repository
from pilots.models.bots import UNNAMED, choose_bot
from pilots.records.base import Record
from pilots.records.bots import BotPart, BotRecord, CardSourceRecord
from pilots.records.teams import RepositoryRecord


class Roster:
    """Each team's bots: the stored ones, and those that the records so far have defined."""

    def __init__(self) -> None:
        self._team_of: dict[int, int] = {}
        self._bots: dict[int, dict[str, BotRecord]] = {}
        self.renamed: dict[int, str] = {}
        """The new name of a team's unnamed bot. Records keep the old one until they are stored."""

    def look_up(self, records: Sequence[Record]) -> None:
        """Find the teams of a batch's repositories. Call it before resolving the batch."""
        named = {record.repository for record in records if isinstance(record, BotPart)}
        for record in records:
            if isinstance(record, BotRecord):
                named.update(record.repositories or ())
        if missing := named - self._team_of.keys():
            stored = Repository.objects.filter(pk__in=missing).order_by()
            self._team_of.update(stored.values_list("pk", "installation"))
        for record in records:
            if isinstance(record, RepositoryRecord):
                self._team_of[record.id] = record.installation

    def resolve(self, record: Record) -> Sequence[Record]:
        """The records to store in this one's place. A `BotPart` has its `bot` filled in."""
        if isinstance(record, BotPart):
            return self._resolve_part(record)
        if isinstance(record, CardSourceRecord):
            return [self._add(self._from_card_source(record))]
        if isinstance(record, BotRecord):
            name = self._stored_name(record.installation, record.name)
            return [self._add(record.model_copy(update={"name": name}))]
        return [record]

    def _resolve_part(self, record: BotPart) -> Sequence[Record]:
        team = self._team_of.get(record.repository)
        if team is None or not (record.bot or record.implies_a_bot):
            return [record]  # an unknown repository is reported later
        bots = self._of(team)
        if not bots and record.bot is None:
            record.bot = UNNAMED
            return [self._add(BotRecord(installation=team, name=UNNAMED)), record]
        if record.bot not in bots:
            record.bot = choose_bot(bots, record.bot and self._stored_name(team, record.bot), team)
        return [record]

    def _add(self, record: BotRecord) -> BotRecord:
        team, bots = record.installation, self._of(record.installation)
        for pk in record.repositories or ():
            if self._team_of.get(pk, team) != team:
                raise UsageError(f"installation {team} has no repository {pk}")
        for other in bots.values():
            if other.name != record.name and _are_indistinguishable(record, other):
                raise UsageError(
                    f"the bot {other.name} has the same account and marker: "
                    "bots that share an account need different markers"
                )
        bots[record.name] = record
        return record

    def _from_card_source(self, source: CardSourceRecord) -> BotRecord:
        """Edit the bot that the source describes, or else add one."""
        team, bots = source.installation, self._of(source.installation)
        settings = source.model_dump(exclude={"type"})
        same = [
            bot for bot in bots.values() if app_login(bot.login or "") == app_login(source.login)
        ]
        if len(same) > 1:
            same = [bot for bot in same if bot.marker == source.marker]
        if same:
            return same[0].model_copy(update=settings | {"removed_at": None})

        # On this team another account is another bot, whatever its marker.
        rivals = {bot.name for bot in bots.values() if bot.login}
        named = [(bot[0], "", "") if bot[0] in rivals else bot for bot in self._all_bots()]
        name = name_card_source(source.login, source.marker, named)
        if list(bots) == [UNNAMED] and not bots[UNNAMED].login:
            self.renamed[team], name = name, UNNAMED
        if bot := bots.get(self._stored_name(team, name)):
            return bot.model_copy(update=settings | {"removed_at": None})
        return BotRecord(name=name, **settings)

    def _all_bots(self) -> list[tuple[str, str, str]]:
        """The name, login and marker of every team's bots, the stored ones first."""
        stored = Bot.objects.order_by("pk").values_list("name", "login", "marker")
        return [*stored] + [
            (
                self.renamed.get(team, name) if name == UNNAMED else name,
                bot.login or "",
                bot.marker or "",
            )
            for team, bots in self._bots.items()
            for name, bot in bots.items()
        ]

    def _stored_name(self, team: int, name: str) -> str:
        return UNNAMED if self.renamed.get(team) == name else name

    def _of(self, team: int) -> dict[str, BotRecord]:
        if team not in self._bots:
            stored = Bot.objects.filter(installation=team).prefetch_related("repositories")
            self._bots[team] = {bot.name: BotRecord.of(bot) for bot in stored}
        return self._bots[team]


def _are_indistinguishable(one: BotRecord, other: BotRecord) -> bool:
    if one.removed_at or other.removed_at or not (one.login and other.login):
        return False
    markers = {(bot.marker or "").casefold() for bot in (one, other)}
    return app_login(one.login) == app_login(other.login) and len(markers) == 1
