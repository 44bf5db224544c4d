"""A made-up pilot of any size, for the benchmarks."""

import io
import json
import random
from datetime import UTC, date, datetime, timedelta

from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max, Min

from pilots.lib.database import batched
from pilots.lib.window import Window
from pilots.models import Card, Change, Display, PolicyVerdict, Reviewer, Spend, Vote
from tests.support import rows

WINDOW = Window(date(2026, 9, 1), date(2026, 11, 24))
REPOSITORIES_A_TEAM = 10
VOTES_A_CARD = 3
MOST_DRAWN = 20_000
"""Votes past this many are copies of the drawn ones."""


def pilot_records(votes, teams=(1, 2), seed=1, repositories_a_team=REPOSITORIES_A_TEAM):
    """A pull request for each three votes, with one record of every other kind."""
    draw = random.Random(seed)
    repositories = [team * 1000 + n for team in teams for n in range(repositories_a_team)]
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


def record_file(votes, teams, repositories):
    records = pilot_records(votes, teams, repositories_a_team=repositories // len(teams))
    return io.BytesIO("".join(f"{json.dumps(record)}\n" for record in records).encode())


def fill(votes, teams=(1, 2)):
    """Store the pilot. It comes to about 3.6 rows a vote."""
    copies = max(1, votes // MOST_DRAWN)
    for batch in batched(pilot_records(votes // copies, teams), 5000):
        rows.load(*batch)
    with connection.cursor() as cursor:
        analyse(cursor)
        _multiply(cursor, copies, teams)
        analyse(cursor)


def analyse(cursor):
    """As autovacuum would have by now. It may last have seen the tables empty."""
    if connection.vendor == "postgresql":
        cursor.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")


def _multiply(cursor, copies, teams):
    """Repeat the teams' pull requests under new numbers, in SQL, which is ten times quicker."""
    paths = {Change: "", Card: "change__", Reviewer: "change__", Display: "change__"}
    paths |= {Vote: "card__change__", Spend: "change__", PolicyVerdict: "change__"}
    steps = {"number": Change.objects.aggregate(top=Max("number"))["top"]}
    for model, path in paths.items():
        ours = model.objects.filter(**{f"{path}repository__installation__in": teams})
        first, last = ours.aggregate(Min("pk"), Max("pk")).values()
        steps["id"] = steps[f"{model._meta.model_name}_id"] = last - first + 1
        table = model._meta.db_table
        columns = [field.column for field in model._meta.concrete_fields]
        for copy in range(1, copies):
            values = [
                f"{name} + {copy * steps[name]}" if name in steps else f'"{name}"'
                for name in columns
            ]
            cursor.execute(
                f"INSERT INTO {table} ({', '.join(map(connection.ops.quote_name, columns))}) "
                f"SELECT {', '.join(values)} FROM {table} WHERE id BETWEEN {first} AND {last}"
            )
    for statement in connection.ops.sequence_reset_sql(no_style(), list(paths)):
        cursor.execute(statement)
