import pytest

from tests.support import rows
from tests.support.merged import judged, merged


def test_with_no_data_each_figure_is_null_and_names_its_command(side):
    found = side(merged(repository=20), rows.verdict(repository=20), rows.card(repository=20))
    figures = [
        found.policy.would_approve_share,
        found.policy.meets_target,
        found.verifier.disagreement_rate,
        found.verifier.unavailable_rate,
        found.cost.per_pr_usd,
        found.escaped_defects.pilot.per100,
    ]
    assert figures == [None] * 6
    assert all(metric.supplied_by.startswith("graft ") for _, metric in found)


@pytest.mark.parametrize(
    ("verdicts", "share", "meets"),
    [
        ({"would_approve": 3, "would_require": 7}, 0.3, True),
        ({"would_approve": 3, "none": 7}, 0.3, True),
        ({"would_approve": 2, "no_policy": 4, "policy_invalid": 4}, 0.2, False),
        ({"would_approve": 2, "would_block": 7, "none": 1}, 0.2, None),
        ({"would_approve": 1, "would_block": 8, "none": 1}, 0.1, False),
        ({"none": 10}, None, None),
    ],
)
def test_the_policy_target_is_of_all_merges_and_waits_for_the_unjudged(
    side, verdicts, share, meets
):
    policy = side(*judged(**verdicts)).policy
    assert (policy.merged, policy.would_approve_share, policy.meets_target) == (10, share, meets)
    assert policy.no_verdict == verdicts.get("none", 0)


def test_a_verdict_counts_in_the_window_of_its_merge(side):
    early = rows.verdict(1, evaluated_at="2026-10-30T00:00:00Z")
    late = merged(2, at="2026-12-01T00:00:00Z")
    policy = side(merged(1), early, late, rows.verdict(2), rows.change(3), rows.verdict(3)).policy
    assert (policy.merged, policy.would_approve) == (1, 1)


def test_disagreement_is_of_checked_cards_and_unavailability_of_all(side):
    answers = ["agree", "agree", "agree", "disagree", "error", "skipped", None]
    verifier = side(
        rows.change(),
        *(rows.card(key=str(n), verifier=answer) for n, answer in enumerate(answers)),
        rows.card(status="unavailable"),
        rows.display(card="0"),
        rows.display(status="unavailable"),
        rows.display(card=None, status="pending"),
    ).verifier
    assert (verifier.disagreement_rate, verifier.error, verifier.skipped) == (1 / 4, 1, 1)
    assert (verifier.unavailable_rate, verifier.unavailable_display_rate) == (1 / 8, 1 / 2)


def test_cost_is_exact_and_leaves_unpriced_pull_requests_out(side):
    cost = side(
        *(rows.change(number) for number in (1, 2, 3)),
        rows.spend(1, cost_usd="0.1"),
        rows.spend(1, key="b", cost_usd="0.1"),
        rows.spend(2, cost_usd="0.1"),
        rows.spend(3),
    ).cost.model_dump(mode="json")
    assert (cost["totalUsd"], cost["perPrUsd"], cost["pricedPrs"]) == ("0.3", "0.15", 2)
    assert (cost["unpricedCalls"], cost["unpricedTokens"]) == (1, 1100)


@pytest.mark.parametrize("usd", [None, "0", "0.000000001", "100"])
def test_unpriced_is_not_free_and_no_amount_has_an_exponent(side, usd):
    cost = side(rows.change(), rows.spend(cost_usd=usd)).cost
    assert cost.model_dump(mode="json")["perPrUsd"] == usd
