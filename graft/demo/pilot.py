"""A made-up pilot, as records. The same seed gives the same votes, whatever the date."""

import random
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from graft.demo.findings import ELSEWHERE, NOISY, PRECISE, DemoReviewer, Keys, finding_records
from pilots.lib.window import Window, midnight


class DemoTeam(NamedTuple):
    """A made-up team. Its ids are far above GitHub's, so that they cannot clash."""

    id: int
    account: str
    repositories: dict[int, str]
    people: dict[int, str]
    lead: int
    """The user id of someone who votes without being a reviewer, and so is on the allow-list."""

    def bots_in(self, repository: int) -> list[DemoReviewer]:
        """The bots in a repository: two in each of the team's, but a third alone in the last."""
        return [ELSEWHERE] if repository == max(self.repositories) else [PRECISE, NOISY]


def _team(id: int, account: str, repositories: list[str]) -> DemoTeam:
    people = {id + 50 + n: f"{account.removeprefix('example-')}-dev-{n}" for n in range(1, 9)}
    return DemoTeam(id, account, dict(enumerate(repositories, id + 1)), people, lead=id + 99)


TEAMS = (
    _team(9_000_000_100, "example-payments", ["ledger", "checkout", "mobile"]),
    _team(9_000_000_200, "example-search", ["indexer", "query-api", "crawler"]),
)
PILOT = "demo"
YOUNG_PILOT = "demo-first-week"
ALLOW_LIST = "demo-leads"
FIRST_NUMBER = 400
WRONG_CARDS = {"trivial": 0.01, "logic": 0.05, "sensitive": 0.13}
POLICY = {"trivial": "would_approve", "logic": "would_require", "sensitive": "would_require"}


def pilot_records(window: Window, baseline: Window, draw: random.Random) -> Iterator[Keys]:
    for team in TEAMS:
        yield from _set_up(team, window)
        for repository in team.repositories:
            bots = team.bots_in(repository)
            for number, opened in enumerate(_openings(window, draw), FIRST_NUMBER):
                pull = {"repository": repository, "number": number}
                yield from (pull | keys for keys in _pull_request(team, bots, opened, draw))
            yield from _incidents(repository, window, baseline, draw)


def _openings(window: Window, draw: random.Random) -> list[datetime]:
    """When a repository's pull requests open: on busy days and quiet ones, seldom at weekends."""
    times = []
    # Draw the weekdays first, so that the draws do not depend on the day that the window starts.
    for day in sorted(window.dates(), key=lambda day: day.weekday() >= 5):
        weights = [5, 13, 20, 21, 17, 11, 7, 4, 2] if day.weekday() < 5 else [82, 15, 3]
        for _ in range(draw.choices(range(len(weights)), weights)[0]):
            times.append(midnight(day) + timedelta(minutes=draw.randrange(7 * 60, 15 * 60)))
    return sorted(times)


def _set_up(team: DemoTeam, window: Window) -> Iterator[Keys]:
    yield {
        "type": "installation",
        "id": team.id,
        "account": team.account,
        "repository_selection": "selected",
        "made_up": True,
    }
    parts: list[Keys] = [
        {"type": "repository", "id": pk, "full_name": f"{team.account}/{name}"}
        | {"default_branch": "main"}
        for pk, name in team.repositories.items()
    ]
    parts += [
        {"type": "bot", "name": bot.bot, "login": f"{bot.bot}[bot]", **bot.prices}
        | {"marker": "<!-- example card -->" if bot == PRECISE else None}
        | {"repositories": [pk for pk in team.repositories if bot in team.bots_in(pk)]}
        for bot in (PRECISE, NOISY, ELSEWHERE)
    ]
    pilot = {"type": "pilot", "bot": PRECISE.bot}
    parts += [
        {"type": "allow_list_entry", "allow_list": ALLOW_LIST, "user_id": team.lead}
        | {"login": f"{team.account}-lead"},
        pilot | {"name": PILOT, "since": window.since, "allow_list": ALLOW_LIST},
        pilot | {"name": YOUNG_PILOT, "since": window.until - timedelta(weeks=1)},
    ]
    yield from ({"installation": team.id} | keys for keys in parts)


def _pull_request(
    team: DemoTeam, bots: list[DemoReviewer], opened: datetime, draw: random.Random
) -> Iterator[Keys]:
    author, bystander, *reviewers = draw.sample(sorted(team.people), draw.choice([3, 4, 4, 5]))
    risk = draw.choices(list(WRONG_CARDS), weights=[34, 51, 15])[0]
    head = {"head_sha": f"{draw.getrandbits(160):040x}"}
    shown, closed = opened + timedelta(minutes=2), opened + timedelta(hours=draw.uniform(5, 9))
    merged = draw.random() < 0.9
    yield head | {
        "type": "change",
        "author_id": author,
        "author_login": team.people[author],
        "author_kind": "agent" if draw.random() < 0.35 else "human",
        "opened_at": opened,
        "merged_at": closed if merged else None,
        "closed_at": closed,
    }
    yield from ({"type": "reviewer", "user_id": user, "verified": True} for user in reviewers)
    yield from finding_records(bots, opened, draw)
    blocked = risk == "sensitive" and draw.random() < 0.15
    outcome = "would_block" if blocked else POLICY[risk]
    yield head | {"type": "verdict", "verdict": outcome, "evaluated_at": shown}
    if PRECISE in bots:
        chances = {**dict.fromkeys(reviewers, 0.7), author: 0.12, bystander: 0.06, team.lead: 0.1}
        for keys in _card(team, head, risk, opened, chances, draw):
            yield keys | {"bot": PRECISE.bot}


def _card(
    team: DemoTeam,
    head: Keys,
    risk: str,
    opened: datetime,
    chances: dict[int, float],
    draw: random.Random,
) -> Iterator[Keys]:
    """A card, with its cost and votes. `chances` has each user's chance of voting."""
    shown = opened + timedelta(minutes=2)
    status = "ok" if draw.random() < 0.975 else "unavailable"
    accurate = draw.random() >= WRONG_CARDS[risk]
    model = "example-small" if risk == "trivial" else "example-large"
    doubted = draw.random() < (0.02 if accurate else 0.45)
    yield head | {
        "type": "card",
        "key": "first",
        "status": status,
        "created_at": shown,
        "verifier": "skipped" if status != "ok" else "disagree" if doubted else "agree",
        "risk": risk,
        "model": model,
    }
    yield {"type": "display", "status": "pending", "shown_at": opened}
    yield {"type": "display", "card": "first", "status": status, "shown_at": shown}
    yield _spend(model, shown, draw)
    for user, chance in chances.items():
        if draw.random() < chance:
            is_up = accurate == (draw.random() < 0.985)
            source = draw.choice(["reaction", "reaction", "button"])
            yield {
                "type": "vote",
                "card": "first",
                "user_id": user,
                "user_login": team.people.get(user, f"{team.account}-lead"),
                "verdict": "up" if is_up else "down",
                "source": source,
                "reported": source == "button",
                "voted_at": shown + timedelta(minutes=draw.randrange(10, 280)),
            }


def _spend(model: str, at: datetime, draw: random.Random) -> Keys:
    read, written = draw.randrange(4_000, 60_000), draw.randrange(300, 1_500)
    micro_usd = (read + 5 * written) * (1 if model == "example-small" else 3)
    return {
        "type": "spend",
        "key": "first",
        "model": model,
        "input_tokens": read,
        "output_tokens": written,
        "cost_usd": f"0.{micro_usd:06}" if draw.random() < 0.97 else None,
        "spent_at": at,
    }


def _incidents(
    repository: int, window: Window, baseline: Window, draw: random.Random
) -> Iterator[Keys]:
    for period, first, count in ((baseline, 1, draw.randint(1, 3)), (window, FIRST_NUMBER, 1)):
        for culprit in draw.sample(range(first, first + 25), count):
            days = draw.uniform(period.days / 2, period.days - 1)
            yield {
                "type": "incident",
                "repository": repository,
                "culprit_pr": culprit if draw.random() < 0.8 else None,
                "fix_pr": culprit + 30,
                "occurred_at": period.start + timedelta(minutes=int(days * 24 * 60)),
                "severity": draw.randint(2, 4),
            }
