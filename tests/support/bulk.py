"""A made-up pilot of any size, for the benchmarks."""

import random
from datetime import UTC, date, datetime, timedelta

from django.db import connection

from graft.core.database import batched
from graft.core.window import Window
from tests.support import rows

WINDOW = Window(date(2026, 9, 1), date(2026, 11, 24))
REPOSITORIES_A_TEAM = 10
VOTES_A_CARD = 3


def pilot_records(votes, teams=(1, 2), seed=1):
    """A pull request for each three votes, with one record of every other kind."""
    draw = random.Random(seed)
    repositories = [team * 1000 + n for team in teams for n in range(REPOSITORIES_A_TEAM)]
    for team in teams:
        yield rows.installation(team, f"team{team}")
    for pk in repositories:
        yield rows.repository(pk, pk // 1000, f"team{pk // 1000}/service{pk % 1000}")

    total = -(-votes // VOTES_A_CARD)
    for index in range(total):
        number, slot = divmod(index, len(repositories))
        pull = {"number": number + 1, "repository": repositories[slot]}
        opened = datetime(2026, 9, 1, tzinfo=UTC) + timedelta(days=WINDOW.days - 2) * index / total
        opened, shown, merged = (
            (opened + timedelta(hours=hours)).isoformat(timespec="seconds") for hours in (0, 1, 20)
        )
        author, *voters = draw.sample(range(1, 400), VOTES_A_CARD + 1)
        sha = f"{index:040x}"
        yield rows.change(
            **pull,
            author_id=author,
            author_kind=draw.choice(["agent", "human"]),
            opened_at=opened,
            merged_at=merged,
            closed_at=merged,
            head_sha=sha,
        )
        yield rows.card(
            **pull,
            created_at=shown,
            model=draw.choice(["small", "large"]),
            risk=draw.choice(["trivial", "logic", "sensitive"]),
            verifier="agree" if draw.random() < 0.95 else "disagree",
        )
        yield rows.display(**pull, shown_at=shown)
        yield rows.spend(**pull, spent_at=shown, cost_usd="0.0125")
        yield rows.verdict(**pull, head_sha=sha, evaluated_at=shown)
        for voter in voters[: votes - index * VOTES_A_CARD]:
            if draw.random() < 0.9:
                yield rows.reviewer(**pull, user_id=voter)
            yield rows.vote(
                **pull,
                user_id=voter,
                user_login=f"user{voter}",
                verdict="up" if draw.random() < 0.93 else "down",
                source=draw.choice(["reaction", "button"]),
                voted_at=shown,
            )


def fill(votes, teams=(1, 2)):
    """Store the pilot. It comes to about 3.6 rows a vote."""
    for batch in batched(pilot_records(votes, teams), 5000):
        rows.load(*batch)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:  # as autovacuum would have by now
            cursor.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")
