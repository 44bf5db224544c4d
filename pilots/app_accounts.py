"""List the App accounts that comment on a team's pull requests, and so could be its bots."""

from collections import Counter, defaultdict
from datetime import datetime
from typing import NamedTuple

from pilots.card_presets import PRESETS, app_login, bot_name
from pilots.models import AppActivity, Installation


class AppAccount(NamedTuple):
    """An App account that has commented on a team's pull requests."""

    login: str
    comments: int
    pull_requests: int
    repositories: list[int]
    matches: dict[str, int]
    """How many of its comments hold each preset's marker, by the preset's name."""
    preset: str | None
    """The preset that matches most of them, or else the one for its account."""
    bots: list[str]
    """The names of the team's bots that have this account."""


def app_accounts(team: Installation, since: datetime | None = None) -> list[AppAccount]:
    """The App accounts that the sync has noticed, the busiest first."""
    rows = AppActivity.objects.filter(change__repository__installation=team)
    if since:
        rows = rows.filter(last_posted_at__gte=since)
    comments = Counter[str]()
    pulls, matches = (
        defaultdict[str, Counter[int]](Counter),
        defaultdict[str, Counter[str]](Counter),
    )
    columns = ("login", "change__repository", "comments", "matches")
    for login, repository, count, matched in rows.values_list(*columns).iterator():
        comments[login] += count
        pulls[login][repository] += 1
        matches[login].update(matched)
    bots = list(team.bots.watched())
    return [
        AppAccount(
            login=login,
            comments=count,
            pull_requests=pulls[login].total(),
            repositories=sorted(pulls[login]),
            matches=dict(matches[login]),
            preset=_best_preset(login, matches[login]),
            bots=[bot.name for bot in bots if app_login(bot.login) == login],
        )
        for login, count in sorted(comments.items(), key=lambda item: (-item[1], item[0]))
    ]


def _best_preset(login: str, matches: Counter[str]) -> str | None:
    names = [name for name in PRESETS if matches[name] or name == bot_name(login)]
    return max(names, key=matches.__getitem__, default=None)
