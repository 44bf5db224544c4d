"""The comparison of stored findings: its function, command and route."""

import json
from datetime import date
from decimal import Decimal
from itertools import product

import pytest

from gate.compare.scope import has_outcome, resolve_compare_scope
from gate.compare.stored import compare_stored
from pilots.findings.outcomes import FindingOutcome
from pilots.models import Finding
from tests.support import rows
from tests.support.api import Caller
from tests.support.pilot import SINCE, TWO_TEAMS, UNTIL

pytestmark = pytest.mark.django_db
FLAGS = ["--installation", 1, "--since", SINCE, "--until", UNTIL]
MERGED = {"merged_at": "2026-11-28T00:00:00Z"}


def compared(*teams, **choices):
    scope = resolve_compare_scope(installations=teams or [1], since=SINCE, until=UNTIL, **choices)
    return compare_stored(scope)


@pytest.fixture
def trial():
    """Forty pull requests, on which only the findings of `sharp` are acted on."""
    records = [*TWO_TEAMS, rows.bot("sharp"), rows.bot("noisy"), rows.bot("idle")]
    for n in range(1, 41):
        records += [
            rows.change(n, opened_at=f"2026-11-{n % 20 + 1:02}T09:00:00Z", **MERGED),
            rows.finding(n, key="1", bot="sharp", lines_changed=True, severity="HIGH", place=1),
            rows.finding(n, key="2", bot="noisy", place=2),
            rows.finding(n, key="3", response="acknowledged"),
        ]
    rows.load(*records)


def test_command_route_and_export_agree(graft, trial, tmp_path):
    rows.load({"type": "skipped_threads", "repository": 10, "number": 1, "skipped": 2})
    result = graft("graft_compare", *FLAGS, "--json")
    report = result.json()

    assert [(bot["name"], bot["findings"]) for bot in report["bots"]] == [
        ("noisy", 40),
        ("sharp", 40),
    ]
    assert (report["pairs"][0]["ahead"], report["skipped"]) == ("sharp", 2)
    assert report["people"]["outcomes"]["acknowledged"] == 40
    route = Caller("read").get("/compare", installation=1, since=SINCE, until=UNTIL)
    assert route.content.decode() == result.out

    (tmp_path / "export").write_text(graft("graft_export", "--installation", 1).out)
    Finding.objects.all().delete()
    assert graft("graft_import", tmp_path / "export").code == 0
    assert graft("graft_compare", *FLAGS, "--json").out == result.out


def test_a_finding_with_no_bot_is_a_persons_even_where_there_is_one_bot():
    rows.load(*TWO_TEAMS, rows.bot(), rows.change(), rows.finding())
    assert Finding.objects.get().bot is None


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--bot", "other"], "unknown bot 'other': the bots are idle, noisy, sharp"),
        (["--repo", "globex/web"], "unknown repository globex/web"),
        (["--installation", 9], "unknown installation 9"),
        (["--since", "2026-12-01"], "reversed"),
        (["--auth", "token"], "not allowed with"),
    ],
)
def test_bad_input_exits_2_with_one_line(graft, trial, flags, cause):
    result = graft("graft_compare", *FLAGS, *flags)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert cause in result.err


def test_the_window_and_the_excluded_authors_select_pull_requests(trial, settings):
    settings.GRAFT_METRICS_EXCLUDED_AUTHORS = {"renovate[bot]"}
    rows.load(
        rows.change(1, author_login="Renovate[bot]", **MERGED),
        rows.change(2, opened_at="2026-10-31T23:59:59Z", **MERGED),
    )
    found = compared(bots=["Sharp"])
    assert [(bot.name, bot.prs, bot.findings) for bot in found.bots] == [("sharp", 38, 38)]


def test_the_filter_for_each_outcome_selects_what_is_counted():
    states = [{}, {"closed_at": MERGED["merged_at"]}, MERGED]
    flags = [(True, False, None), ("fixed", "disputed", "acknowledged", None), ("person", None)]
    rows.load(*TWO_TEAMS, *(rows.change(n, **state) for n, state in enumerate(states, 1)))
    rows.load(
        *(
            rows.finding(n, key=str(key), lines_changed=changed, response=said, resolved_by=by)
            for key, (n, changed, said, by) in enumerate(product([1, 2, 3], *flags))
        )
    )
    counts = compared().people.outcomes
    for outcome in FindingOutcome:
        selected = Finding.objects.filter(has_outcome(outcome))
        assert [each.explained.outcome for each in selected] == [outcome] * counts[outcome] != []


@pytest.mark.parametrize(
    ("plans", "spend", "usd"),
    [
        ([{"review_usd": "0.5"}], "9", "0.5"),
        ([{}], "9", "9"),
        ([{}], None, None),
        ([{}, {}], "9", "18"),
        ([{"review_usd": "0.5"}, {"review_usd": "0.5"}], None, "1"),
        ([{"review_usd": "0.5"}, {"review_usd": "2"}], None, "2.5"),
        ([{"review_usd": "0.5"}, {}], "9", None),
        ([{"monthly_usd": "165.25"}, {"seat_usd": "100", "seats": 2}], None, "12"),
    ],
)
def test_cost_is_the_plan_or_else_the_reported_spend(plans, spend, usd):
    rows.load(*TWO_TEAMS)
    for team, plan in enumerate(plans, 1):
        here = {"repository": 10 * team}
        rows.load(
            rows.bot(installation=team, **plan),
            rows.change(**here, **MERGED),
            rows.finding(**here, bot="lint"),
            rows.spend(**here, cost_usd=spend),
        )
    [bot] = compared(1, 2).bots
    assert (bot.cost and bot.cost.usd) == (usd and Decimal(usd))


def test_each_team_pays_for_its_own_spans():
    """At 12 dollars a day for two days, and at 24 for three other days."""
    rows.load(*TWO_TEAMS)
    for team, monthly, days in [(1, "365.25", (1, 3)), (2, "730.50", (20, 23))]:
        rows.load(rows.bot(installation=team, monthly_usd=monthly))
        for n in days:
            here = {"repository": 10 * team}
            opened = rows.change(n, opened_at=f"2026-11-{n:02}T09:00:00Z", **here, **MERGED)
            rows.load(opened, rows.finding(n, bot="lint", **here))
    cost = compared(1, 2).bots[0].cost
    assert (cost.usd, cost.per_year) == (2 * 12 + 3 * 24, Decimal("365.25") * 36)


def test_a_year_of_spend_allows_for_the_days_on_which_the_bot_found_nothing():
    rows.load(*TWO_TEAMS, rows.bot())
    for n in (1, 5, 11):
        opened = rows.change(n, opened_at=f"2026-11-{n:02}T09:00:00Z", **MERGED)
        rows.load(opened, rows.spend(n, cost_usd="10"))
    rows.load(rows.finding(5, bot="lint"))
    cost = compared().bots[0].cost
    assert (cost.usd, cost.per_year) == (30, Decimal("365.25") * 3)


def test_an_export_that_lacks_threads_ranks_no_bot(graft, trial):
    days = {"since": "2026-01-01", "until": "2026-12-01", "threads_until": "2026-11-20"}
    rows.load({"type": "exported_days", "installation": 1, **days})

    report = json.loads(graft("graft_compare", *FLAGS, "--json").out)
    assert report["pairs"][0]["verdict"] == "incomplete"
    assert "lacks review threads from 2026-11-20 on" in report["incomplete"][0]
    earlier = resolve_compare_scope(installations=[1], since=SINCE, until=date(2026, 11, 20))
    assert compare_stored(earlier).pairs[0].ahead == "sharp"
