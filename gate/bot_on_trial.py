"""Which bot a report is about, and the repositories in which it is judged."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from pilots.lib.errors import UsageError
from pilots.lib.window import Window
from pilots.models import Bot, Card, Change, Display, Installation, Repository, Vote
from pilots.models.bots import UNNAMED


class SeveralBots(UsageError):
    """A report must be about one bot, and none was chosen."""

    def __init__(self, bots: Collection[Bot]) -> None:
        super().__init__(f"several bots have cards here, so choose one: {_names(bots)}")
        self.names = sorted({bot.name for bot in bots})


@dataclass(frozen=True)
class Trial:
    """One tool, on those of a report's teams that run it."""

    name: str | None
    """The bot's name. None if no bot has a card and the teams have no bot, or several."""
    bots: tuple[Bot, ...]
    """Each team's row for the tool."""
    teams: tuple[Installation, ...]
    rivals: tuple[Bot, ...] = ()
    """The teams' other bots."""
    was_chosen: bool = False
    """Whether it was asked for by name, on teams that have other bots too."""

    def repositories(self) -> QuerySet[Repository]:
        return Repository.objects.filter(_switched_on(self.teams, self.bots))

    def after_removal(self) -> Q:
        """Matches the pull requests opened after their team removed the bot, which it never saw."""
        found = Q(pk__in=[])
        for bot in self.bots:
            if bot.removed_at:
                found |= Q(repository__installation=bot.installation, opened_at__gte=bot.removed_at)
        return found

    def shared_repositories(self, window: Window) -> QuerySet[Repository]:
        """The trial's repositories in which another bot was also switched on during the window."""
        rivals = [bot for bot in self.rivals if not bot.removed_at or bot.removed_at > window.start]
        found = Q(pk__in=[])
        for bot in rivals:
            found |= _switched_on([bot.installation], [bot])
        return self.repositories().filter(found)


def choose_trial(teams: Sequence[Installation], window: Window, name: str | None) -> Trial:
    """The trial of the bot with this name, or else of the only one that has cards in the window."""
    stored = Bot.objects.filter(installation__in=teams).select_related("installation")
    bots = list(stored.prefetch_related("repositories"))
    is_named = name is not None
    if name is None:
        chosen = _only_tool(bots, window)
        name = min((bot.name for bot in chosen), key=lambda each: each == UNNAMED, default=None)
        # Leave out teams that run only other bots. One with no bot stays, and lacks cards.
        others = {bot.installation_id for bot in bots} if chosen else set()
    else:
        name = name.strip().lower()
        chosen = bots_named(name, bots)
        others = {team.pk for team in teams}
    left_out = others - {bot.installation_id for bot in chosen}
    rivals = tuple(bot for bot in bots if chosen and bot not in chosen)
    return Trial(
        name,
        tuple(chosen),
        tuple(team for team in teams if team.pk not in left_out),
        rivals,
        was_chosen=is_named and bool(rivals),
    )


def bots_named(name: str, bots: Collection[Bot]) -> list[Bot]:
    """The bots with this name. If there are none, raise an error that lists the known names."""
    if named := [bot for bot in bots if bot.name == name]:
        return named
    has = f"the bots are {_names(bots)}" if bots else "these teams have no bot"
    raise UsageError(f"unknown bot {name[:100]!r}: {has}")


def _only_tool(bots: list[Bot], window: Window) -> list[Bot]:
    """The bot rows of the only tool with cards in the window. Raises if there are several.

    The `unnamed` bot's cards may be any tool's. They count as the one named tool's, unless their
    team also runs that tool under its name.
    """
    if _are_one_tool(bots):
        return bots
    active = [bot for bot in bots if _has_cards(bot, window)]
    if not _are_one_tool(active):
        raise SeveralBots(active)
    names, teams = {bot.name for bot in active}, {bot.installation_id for bot in active}
    quiet = (bot for bot in bots if bot.name in names and bot.installation_id not in teams)
    return active + list({bot.installation_id: bot for bot in quiet}.values())


def _are_one_tool(bots: Sequence[Bot]) -> bool:
    is_one_a_team = len({bot.installation_id for bot in bots}) == len(bots)
    return is_one_a_team and len({bot.name for bot in bots} - {UNNAMED}) <= 1


def _has_cards(bot: Bot, window: Window) -> bool:
    """Whether a card was made, shown or voted on in the window, in the bot's repositories."""
    listed = [repository.pk for repository in bot.repositories.all()]
    ours = Q(bot=bot) & (
        Q(change__in=Change.objects.filter(repository__in=listed)) if listed else Q()
    )
    return (
        Card.objects.filter(ours, window.holds("created_at")).exists()
        or Display.objects.filter(ours, window.holds("shown_at")).exists()
        or Vote.objects.filter(
            window.holds("voted_at"), card__in=Card.objects.filter(ours)
        ).exists()
    )


def _switched_on(teams: Sequence[Installation], bots: Sequence[Bot]) -> Q:
    """The repositories that the bots list, and all those of a team whose bot lists none."""
    listed = [repository for bot in bots for repository in bot.repositories.all()]
    whole = {team.pk for team in teams} - {repository.installation_id for repository in listed}
    return Q(installation__in=whole) | Q(pk__in=[repository.pk for repository in listed])


def _names(bots: Collection[Bot]) -> str:
    return ", ".join(sorted({bot.name for bot in bots}))
