"""What five bots cost, beside one."""

import pytest
from django.db import connection

from gate.report import build_report
from gate.scope import resolve_scope
from pilots.models import Bot, Card, Display, Installation, Spend, Vote
from pilots.sync.operations import perform, sweep, sync
from tests.benchmarks.test_github import busy_repositories
from tests.support import bulk, rows
from tests.support.live import CARD, ago
from tests.support.measure import cost_of_call, scaled

RIVALS = [f"rival{n}" for n in range(4)]
MOST_REQUESTS_A_CARD = 0.012
MOST_SLOWDOWN = 1.5


@pytest.mark.django_db(transaction=True)
def test_requests_with_five_bots(github, figures):
    pulls = busy_repositories(github, 4, max(scaled(1000), 200))
    for account in map(github.bot, RIVALS):
        for pull in pulls:
            pull.comment(account, CARD, ago(hours=22))

    def requests(names):
        Installation.objects.all().delete()
        bots = (rows.bot(name, login=f"{name}[bot]", marker=CARD) for name in names)
        rows.load(rows.installation(), *bots)
        for operation in (sync, sweep):
            github.requests.clear()
            perform(operation, rows.TEAM)
            yield len(github.requests)
        assert Card.objects.count() == len(names) * len(pulls)

    alone, together = list(requests(["lint"])), list(requests(["lint", *RIVALS]))
    for what, one, five in zip(("first sync", "sweep"), alone, together, strict=True):
        more = (five - one) / len(pulls) / len(RIVALS)
        note = f"{more:.4f} more requests a further card; at most {MOST_REQUESTS_A_CARD}"
        figures(f"{what}, five bots", f"{len(pulls):,} pull requests", note=note)
        assert more <= MOST_REQUESTS_A_CARD


def add_rivals():
    """Copy each card, display, vote and model call to four more bots, in SQL."""
    own = list(Bot.objects.order_by("installation"))
    tops = {model: model.objects.latest("pk").pk for model in (Card, Display, Vote, Spend)}
    with connection.cursor() as cursor:
        for copy, name in enumerate(RIVALS, 1):
            rows.load(*(rows.bot(name, bot.installation_id) for bot in own))
            heirs = Bot.objects.filter(name=name).order_by("installation")
            cases = " ".join(f"WHEN {a.pk} THEN {b.pk}" for a, b in zip(own, heirs, strict=True))
            for model, top in tops.items():
                changed = {
                    "id": f"id + {copy * top}",
                    "card_id": f"card_id + {copy * tops[Card]}",
                    "bot_id": f"CASE bot_id {cases} END",
                }
                columns = [field.column for field in model._meta.concrete_fields]
                names = ", ".join(f'"{column}"' for column in columns)
                values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
                table = model._meta.db_table
                cursor.execute(
                    f"INSERT INTO {table} ({names}) SELECT {values} FROM {table} WHERE id <= {top}"
                )
        bulk.analyse(cursor)


@pytest.mark.django_db(transaction=True)
def test_one_bots_report_among_five(figures):
    votes, window = scaled(200_000), bulk.WINDOW
    bulk.fill(votes)

    def report():
        choices = {"since": window.since, "until": window.until, "bot": "unnamed"}
        return build_report(resolve_scope(installations=[1, 2], **choices))

    accuracy, alone = report().accuracy, cost_of_call(report, repeat=5)
    add_rivals()
    among_five = cost_of_call(report, repeat=5)

    times = among_five.seconds / alone.seconds
    note = f"{times:.2f} times its cost alone; at most {MOST_SLOWDOWN}"
    figures("one bot's report among five", f"{votes:,} votes each", among_five, note)
    assert report().accuracy == accuracy
    assert times <= MOST_SLOWDOWN
