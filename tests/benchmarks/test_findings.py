"""What findings cost to collect from GitHub, and to compare once they are stored."""

import random
from functools import partial

import pytest
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Max

from gate.compare.markdown import render_markdown
from gate.compare.scope import resolve_compare_scope
from gate.compare.stored import compare_stored
from pilots.lib.database import batched, plan_for_full_scans, snapshot
from pilots.models import Card, Change, Finding, Vote
from pilots.sync.operations import perform, sweep, sync
from tests.support import bulk, console, rows
from tests.support.github.review_threads import start_thread, threads_of
from tests.support.live import CARD, WORKING, ago, card_source
from tests.support.measure import cost_of_call, cost_of_command, scaled
from tests.support.trials import WINDOW, Habit, records_of, trial

MOST_BARE_READS, MOST_MEGABYTES = 6, 200
SYNCS_AN_HOUR, SWEEPS_AN_HOUR = 6, 4
HABITS = {"a": Habit(2, 0.3), "b": Habit(1, 0.6), "c": Habit(1, 0.4), None: Habit(1, 0.5)}
MOST_DRAWN = 10_000
"""Findings past this many are copies of the drawn ones."""


@pytest.mark.django_db(transaction=True)
def test_points_of_a_first_sync_and_of_an_hour(github, figures):
    """Each has a card with a vote, and five threads. Each hour, 6% change and 4% get a thumb."""
    size = 1000  # not scaled: each run has a fixed cost, which a smaller size would magnify
    rows.load(rows.installation(), card_source(), rows.bot("rival", login="rival[bot]"))
    api, lint, rival = github.team().repository(), github.bot("lint"), github.bot("rival")
    ann, pulls = api.member("ann"), []
    for n in range(size):
        pulls.append(pull := api.pull(at=ago(days=3, minutes=n)))
        pull.comment(lint, WORKING, pull.created_at).edit(CARD, ago(days=2))
        pull.comments[0].react(ann, "+1", ago(days=1))
        pull.review(ann, at=ago(days=2))
        for author in (lint, lint, rival, rival, ann):
            start_thread(pull, author).reply(pull.author, "Thanks")
        if n % 4:
            pull.merge(ago(days=1))

    perform(sync, rows.TEAM)
    requests, points = len(github.requests) / size, github.points / size
    note = f"{requests:.3f} requests and {points:.3f} points each, votes included"
    note += "; at most 0.15 and 0.4"
    figures("first sync, five threads each", f"{size:,} pull requests", note=note)
    assert (Finding.objects.count(), Vote.objects.count()) == (5 * size, size)
    assert requests <= 0.15
    assert points <= 0.4

    github.points, waiting = 0, iter(pulls)
    for turn in range(SYNCS_AN_HOUR):
        for _ in range(size // 100):
            threads_of(pull := next(waiting))[0].reply(pull.author, "Done", ago(minutes=10 - turn))
        perform(sync, rows.TEAM)
    for _ in range(SWEEPS_AN_HOUR):
        for _ in range(size // 100):
            threads_of(next(waiting))[0].first.react(ann, "-1")
        perform(partial(sweep, full=False), rows.TEAM)
    note = f"{github.points} points; at most 600"
    figures("an hour of syncs and sweeps", f"{size:,} recent pull requests", note=note)
    assert Finding.objects.filter(response__in=["fixed", "disputed"]).count() == size // 100 * 10
    assert github.points <= 600


def fill(findings):
    """Five findings and three bots' cards to a pull request. Return how many are stored."""
    copies = max(1, findings // MOST_DRAWN)
    pulls = trial(random.Random(1), HABITS, findings // copies // 5)
    rows.load(rows.installation(), rows.repository(), *(rows.bot(name) for name in "abc"))
    for batch in batched(records_of(pulls), 5000):
        rows.load(*batch)
    steps = {"number": Change.objects.aggregate(top=Max("number"))["top"]}
    with connection.cursor() as cursor:
        for model in (Change, Card, Finding):
            last = model.objects.aggregate(top=Max("pk"))["top"]
            steps["id"] = steps[f"{model._meta.model_name}_id"] = last
            table, columns = model._meta.db_table, [f.column for f in model._meta.concrete_fields]
            names = ", ".join(map(connection.ops.quote_name, columns))
            for copy in range(1, copies):
                values = (f"{c} + {copy * steps[c]}" if c in steps else f'"{c}"' for c in columns)
                select = f"SELECT {', '.join(values)} FROM {table} WHERE id <= {last}"
                cursor.execute(f"INSERT INTO {table} ({names}) {select}")
        for statement in connection.ops.sequence_reset_sql(no_style(), [Change, Card, Finding]):
            cursor.execute(statement)
        bulk.analyse(cursor)
    return Finding.objects.count()


def read_findings():
    """Fetch every finding's row and do nothing with it. Times stay text, as parsing is slow."""
    columns = [f'"{f.column}"' for f in Finding._meta.concrete_fields if f.name != "posted_at"]
    with snapshot(), connection.chunked_cursor() as cursor:
        plan_for_full_scans()
        cursor.execute(
            f"SELECT {', '.join(columns)}, CAST(posted_at AS text) FROM {Finding._meta.db_table}"
        )
        while cursor.fetchmany(5000):
            pass


def finished_comparison():
    scope = resolve_compare_scope(installations=[1], since=WINDOW.since, until=WINDOW.until)
    comparison = compare_stored(scope)
    return render_markdown(comparison), comparison.as_json()


@pytest.mark.parametrize("findings", [scaled(100_000), scaled(1_000_000)])
def test_a_large_comparison(processes, figures, findings):
    size, viewer = f"{fill(findings):,} findings", console.client_of("viewer")
    query = f"?installation=1&since={WINDOW.since}&until={WINDOW.until}"

    def page(path):
        assert viewer.get(f"/admin/compare/{path}").status_code == 200

    bare, compared = cost_of_call(read_findings), cost_of_call(finished_comparison)
    shown = cost_of_call(lambda: page(query))
    listed = cost_of_call(lambda: page(f"findings/{query}&by=a&outcome=actedOn"), repeat=1)
    flags = ["--installation", 1, "--since", WINDOW.since, "--until", WINDOW.until]
    command = cost_of_command("graft_compare", *flags, env=processes.env)

    times = compared.seconds / bare.seconds
    figures("a bare read of the findings", size, bare)
    note = f"{times:.1f} bare reads; at most {MOST_BARE_READS}"
    figures("the finished comparison", size, compared, note)
    figures("the Compare page", size, shown, f"{shown.seconds / bare.seconds:.1f} bare reads")
    figures("the findings behind a count", size, listed)
    figures("graft compare --installation", size, command, f"under {MOST_MEGABYTES} MB")
    assert times <= MOST_BARE_READS
    assert shown.seconds <= 1.25 * compared.seconds + 0.1
    assert command.megabytes < MOST_MEGABYTES
