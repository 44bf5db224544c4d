"""What a report is about: its bot, teams, window and allow-list."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from gate.allow_lists import allow_list_named, check_size, parts_of
from gate.bot_on_trial import Trial, choose_trial
from gate.models import AllowList, Pilot, TeamBy
from pilots.lib.errors import NotFound, UsageError
from pilots.lib.window import Window, today
from pilots.models import Installation

MAX_TEAMS = 500


class TooEarly(UsageError):
    """The window's first day has not ended."""


@dataclass(frozen=True)
class Scope:
    teams: tuple[Installation, ...]
    """All that were asked for. `trial.teams` has those that run the bot."""
    window: Window
    trial: Trial
    allowed: frozenset[int] | None = None
    """User ids whose votes count in every team."""
    team_by: TeamBy = TeamBy.INSTALLATION
    pilot: str | None = None
    allow_list: AllowList | None = None
    """A stored list, in place of `allowed`. Each team's part applies to its own votes alone."""
    requested_until: date | None = None
    """The requested `until`, if it was in the future. The window then ends with today."""

    def allowed_by_team(self) -> Mapping[int, Collection[int]] | None:
        """The user ids allowed in each team, or None if there is no allow-list."""
        if self.allow_list:
            return parts_of(self.allow_list, self.teams)
        return None if self.allowed is None else {team.pk: self.allowed for team in self.teams}


def resolve_scope(
    *,
    installations: Collection[int] = (),
    since: date | None = None,
    until: date | None = None,
    allow_list: str | None = None,
    allowed: Collection[int] | None = None,
    team_by: TeamBy | None = None,
    pilot: str | None = None,
    bot: str | None = None,
) -> Scope:
    """Validate a report's choices. A named pilot supplies those that are not given."""
    stored_list = None
    if pilot is not None:
        plan = pilot_named(pilot)
        pilot, stored_list = plan.name, plan.allow_list
        installations = installations or [team.pk for team in plan.teams.enrolled()]
        since = since or plan.since
        team_by = team_by or TeamBy(plan.team_by)
        bot = (plan.bot or None) if bot is None else bot
        if until is None and plan.until and plan.until <= today():
            until = plan.until
    if not installations or since is None:
        raise UsageError("name a pilot, or at least one installation and the first day (since)")

    teams = reportable_teams(installations)
    if allow_list is not None:
        stored_list = allow_list_named(allow_list)
    check_size(allowed or ())
    if since > today() or (until is None and since == today()):
        raise TooEarly(
            f"no whole day has passed since {since}, so there is nothing to report yet: "
            f"the first report comes on {since + timedelta(1)}"
        )
    asked = Window(since, until or today())
    window = Window(since, min(asked.until, today() + timedelta(1)))
    return Scope(
        teams=teams,
        window=window,
        requested_until=asked.until if asked.until > today() else None,
        trial=choose_trial(teams, window, bot),
        allowed=None if allowed is None else frozenset(allowed),
        allow_list=stored_list if allowed is None else None,
        team_by=team_by or TeamBy.INSTALLATION,
        pilot=pilot,
    )


def pilot_named(name: str) -> Pilot:
    try:
        return Pilot.objects.select_related("allow_list").get(name_key=name)
    except Pilot.DoesNotExist:
        raise NotFound(f"unknown pilot {name[:200]!r}") from None


def reportable_teams(installations: Collection[int]) -> tuple[Installation, ...]:
    """The teams with these ids, in id order. Raises unless they can share a report."""
    if len(installations) > MAX_TEAMS:
        raise UsageError(f"a report takes at most {MAX_TEAMS} installations")
    teams = tuple(Installation.objects.by_ids(installations))
    for team in teams:
        team.require_enrolled()
    if len({team.made_up for team in teams}) > 1:
        raise UsageError("the demo's made-up teams cannot share a report with real ones")
    return teams
