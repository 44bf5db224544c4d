import random
from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from gate.compare.build import compare
from gate.compare.cost import Pricing
from gate.compare.rows import CardRow, PullRow
from pilots.findings.outcomes import FindingRow
from pilots.lib.stats import t_quantile
from tests.support.trials import WINDOW, Habit, coverage, false_alarms, reports, trial


def day(n, minutes=0):
    return WINDOW.start + timedelta(days=n, minutes=minutes)


def pull(n, *findings, state="merged", cards=(), repository="acme/api", skipped=0):
    """Each finding is its bot, whether it was acted on, and its place."""
    rows = [FindingRow(bot, day(n, 10), None, acted, place=place) for bot, acted, place in findings]
    cards = [CardRow(bot, day(n, 4), unavailable) for bot, unavailable in cards]
    return PullRow(repository, day(n), state, rows, cards, skipped)


def test_a_worked_example():
    report = compare(
        [
            pull(0, (None, True, 1)),
            pull(1, ("a", True, 1), ("a", True, 2), ("a", False, 3), ("b", False, 1), (None, 0, 2)),
            pull(2),
            pull(3, ("a", True, 1), state="abandoned"),
            pull(7, cards=[("a", True), ("b", False)]),
            pull(8, ("a", True, 1), state="open"),
            pull(9, skipped=1),
            pull(2, repository="acme/web"),
        ],
        WINDOW,
    ).model_dump(mode="json")

    a, b = report["bots"]
    outcomes = {"actedOn": 2, "acknowledged": 0, "rejected": 0, "ignored": 1}
    assert a["outcomes"] == outcomes | {"open": 1, "abandoned": 1}
    assert (a["name"], a["prs"], a["findings"], a["alone"], a["unavailable"]) == ("a", 3, 3, 1, 1)
    assert (a["actedOn"]["rate"], a["actedOnPer100Prs"]) == (2 / 3, 200 / 3)
    assert a["bySeverity"]["unlabelled"] == {"findings": 3, "actedOn": 2}
    assert a["weeks"] == [{"week": "2026-08-31", "findings": 3, "actedOn": 2}]
    assert (a["minutesToFirstComment"], b["minutesToFirstComment"], a["cost"]) == (10, 7, None)
    assert (report["prs"], report["skipped"], report["incomplete"]) == (6, 1, [])
    assert (report["people"]["findings"], report["people"]["actedOn"]["rate"]) == (2, 0.5)
    [pair] = report["pairs"]
    assert (pair["prs"], pair["verdict"], pair["ahead"]) == (3, "not_comparable", None)
    assert pair["yield"]["difference"] == pytest.approx(200 / 3)
    assert pair["rate"]["difference"] == pytest.approx(2 / 3)
    assert "proxy" in report["proxy"]


def test_a_finding_with_no_place_is_alone_only_if_no_other_bot_has_one():
    rows = [pull(0, ("a", True, None)), pull(1, ("a", True, None), ("b", True, 1))]
    assert [bot.alone for bot in compare(rows, WINDOW).bots] == [1, 0]


def lopsided(prs, **where):
    return [pull(n, ("a", True, 1), ("b", False, 1), **where) for n in range(prs)]


@pytest.mark.parametrize(
    ("rows", "options", "verdict"),
    [
        (lopsided(30), {}, "ahead"),
        (lopsided(29), {}, "not_comparable"),
        (lopsided(30), {"incomplete": ["a sync is running"]}, "incomplete"),
        ([*lopsided(30), pull(1, skipped=4)], {}, "ahead"),
        ([*lopsided(30), pull(1, skipped=5)], {}, "incomplete"),
        (
            [pull(n, (bot, bot == "a", 1), repository=bot) for n in range(50) for bot in "ab"],
            {},
            "not_comparable",
        ),
    ],
)
def test_when_bots_are_ranked(rows, options, verdict):
    [pair] = compare(rows, WINDOW, **options).pairs
    assert (pair.verdict, pair.ahead) == (verdict, "a" if verdict == "ahead" else None)


def test_that_many_more_pull_requests_settle_a_gap_of_the_same_size():
    block = [(True, False)] * 3 + [(False, True)] * 2 + [(True, True), (False, False)] * 2

    def judged(prs):
        rows = [pull(0, ("a", a, 1), ("b", b, 1)) for a, b in (block * prs)[:prs]]
        return compare(rows, WINDOW).pairs[0]

    needed = 90 + judged(90).more_prs
    assert (judged(needed * 4 // 5).verdict, judged(needed).verdict) == ("too_close", "ahead")


def test_more_pairs_widen_each_interval():
    rows = list(trial(random.Random(1), dict.fromkeys("abcd", Habit(2, 0.4)), 60))
    alone, among = compare(rows, WINDOW, bots="ab").pairs[0], compare(rows, WINDOW).pairs[0]
    assert among.rate.lower < alone.rate.lower < alone.rate.upper < among.rate.upper
    assert among.yield_.lower < alone.yield_.lower


@pytest.mark.parametrize(
    ("pricing", "usd", "per_year"),
    [
        (Pricing(monthly_usd=Decimal("365.25")), "120", "4383"),
        (Pricing(seat_usd=Decimal("36.525"), seats=10), "120", "4383"),
        (Pricing(review_usd=Decimal(2), spent_usd=Decimal(99)), "8", "292.2"),
        (Pricing(monthly_usd=Decimal("365.25"), review_usd=Decimal(2)), "128", "4675.2"),
        (Pricing(monthly_usd=Decimal(0), spent_usd=Decimal(99)), "0", "0"),
        (Pricing(spent_usd=Decimal(5)), "5", "182.625"),
        (Pricing(seat_usd=Decimal(10)), None, None),
        (Pricing(), None, None),
    ],
)
def test_cost_is_the_plan_over_ten_days_of_overlapping_spans(pricing, usd, per_year):
    rows = [
        pull(0, ("a", True, 1)),
        pull(8, ("a", True, 1)),
        pull(5, cards=[("a", False)], repository="acme/web", state="abandoned"),
        pull(6, cards=[("a", True)], repository="acme/web"),
        pull(10, cards=[("a", False)], repository="acme/web"),
    ]
    cost = compare(rows, WINDOW, prices={"a": [pricing]}).bots[0].cost
    expected = usd and (Decimal(usd), Decimal(usd) / 2, Decimal(per_year))
    assert (cost and (cost.usd, cost.per_acted_on, cost.per_year)) == expected


PULLS = st.lists(
    st.builds(
        lambda n, findings, **more: pull(n, *findings, **more),
        st.integers(0, 9),
        st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.booleans(), st.integers(1, 3))),
        state=st.sampled_from(["merged", "merged", "open", "abandoned"]),
        cards=st.lists(st.tuples(st.sampled_from("ab"), st.booleans()), max_size=1),
        repository=st.sampled_from(["acme/api", "acme/web"]),
    ),
    max_size=12,
)


@settings(max_examples=60)
@given(PULLS)
def test_one_pass_in_any_order_equals_a_plain_count(rows):
    def in_span(row, bot):
        spoke = [
            other.opened_at
            for other in rows
            if other.repository == row.repository
            and bot in [item.bot for item in (*other.findings, *other.cards)]
        ]
        return row.state == "merged" and spoke and min(spoke) <= row.opened_at <= max(spoke)

    def acted(row, bot):
        return sum(item.lines_changed for item in row.findings if item.bot == bot)

    report = compare(rows, WINDOW, bots="ab")

    for bot in report.bots:
        own = [row for row in rows if in_span(row, bot.name)]
        assert bot.prs == len(own)
        assert bot.outcomes["actedOn"] == sum(acted(row, bot.name) for row in own) >= bot.alone
        assert sum(bot.outcomes.values()) == sum(
            f.bot == bot.name for r in rows for f in r.findings
        )
        assert bot.findings == sum(week.findings for week in bot.weeks)
        assert bot.findings == sum(level.findings for level in bot.by_severity.values())
        assert (
            not bot.findings or 0 <= bot.acted_on.lower <= bot.acted_on.rate <= bot.acted_on.upper
        )
    gaps = [acted(r, "a") - acted(r, "b") for r in rows if in_span(r, "a") and in_span(r, "b")]
    assert report.pairs[0].prs == len(gaps)
    if len(gaps) > 1:
        assert report.pairs[0].yield_.difference == pytest.approx(100 * sum(gaps) / len(gaps))
    assert compare(reversed(rows), WINDOW, bots="ab").as_json() == report.as_json()


@pytest.mark.parametrize("alpha", [0.05, 0.0025])
@pytest.mark.parametrize("degrees", [5, 29, 1000])
def test_students_quantile_agrees_with_scipy(alpha, degrees):
    assert t_quantile(alpha, degrees) == pytest.approx(stats.t.isf(alpha / 2, degrees), rel=0.005)


class TestSimulations:
    """Quick runs. `tests/benchmarks/test_compare.py` has the full ones."""

    @pytest.mark.parametrize(
        "habits", [(Habit(2, 0.5), Habit(3, 0.1)), (Habit(0.3, 0.8), Habit(0.3, 0.3))]
    )
    def test_intervals_hold_the_truth_at_thirty_pull_requests(self, habits):
        held = coverage(dict(zip("ab", habits, strict=True)), prs=30, runs=250, agreement=0.8)
        assert min(held.values()) >= 0.93

    @pytest.mark.parametrize("bots", [2, 5])
    def test_equal_bots_are_seldom_ranked(self, bots):
        assert false_alarms(bots, Habit(1.5, 0.4), prs=30, runs=200, shared=False) <= 0.05

    @pytest.mark.parametrize(
        ("rival", "verdict"), [(Habit(6, 0.25), "trade_off"), (Habit(1, 0.25), "ahead")]
    )
    def test_yield_bought_with_noise_is_a_trade_off(self, rival, verdict):
        found = reports({"precise": Habit(1, 0.7), "rival": rival}, prs=300, runs=10)
        assert {report.pairs[0].verdict for report in found} == {verdict}
