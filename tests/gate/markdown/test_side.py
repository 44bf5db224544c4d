import pytest

from gate.markdown.side import render
from metrics.side_metrics import side_metrics
from tests.support import rows
from tests.support.merged import judged, merged
from tests.support.review_times import PILOT, approved, run

pytestmark = pytest.mark.django_db


def sections(*records):
    """The text under each heading, with the tables' padding taken out."""
    rows.load(rows.installation(), rows.repository(), *records)
    text = render(side_metrics(rows.repository_ids(), PILOT))
    parts = (part.split("\n", 1) for part in text.split("## ")[1:])
    return {heading.split()[0]: " ".join(body.split()) for heading, body in parts}


def test_with_no_data_each_section_says_so_and_names_a_command():
    found = sections()
    assert list(found) == ["Policy", "Verifier", "Cost", "Escaped"]
    for text in found.values():
        assert "no data" in text.lower()
        assert "`graft " in text
        assert "0" not in text


@pytest.mark.parametrize(
    ("verdicts", "words"),
    [
        (
            {"would_approve": 3, "would_block": 7},
            "30.0% of 10 merged pull requests. Target of 30%: **met**",
        ),
        ({"would_approve": 1, "would_block": 9}, "| Would block | 9 | 90.0% |"),
        ({"would_require": 1}, "0.0% of 1 merged pull request. Target of 30%: **missed**"),
        ({"would_require": 1, "none": 1}, "open until the rest have a verdict"),
        ({"no_policy": 1, "would_block": 1}, "`graft policy check FILE`"),
        ({"none": 2}, "No data: no verdict on 2 merged pull requests"),
    ],
)
def test_the_policy_stands_against_its_target(verdicts, words):
    assert words in sections(*judged(**verdicts))["Policy"]


def test_each_rate_stands_beside_its_counts():
    text = sections(
        rows.change(),
        rows.card(verifier="disagree"),
        rows.card(key="b", verifier="agree"),
        rows.card(key="c", status="unavailable", verifier="error"),
        rows.display(),
    )["Verifier"]
    assert "Disagreed: 50.0% (1 of 2 checked cards). Errors: 1. Skipped: 0." in text
    assert "Unavailable: 33.3% (1 of 3 cards) and 0.0% (0 of 1 display)." in text


@pytest.mark.parametrize(
    ("usd", "shown"), [("1234.5", "1,234.50"), ("0.0001234", "0.000123"), ("0", "0.00")]
)
def test_a_small_cost_is_not_rounded_away(usd, shown):
    text = sections(rows.change(), rows.spend(cost_usd=usd))["Cost"]
    assert text.startswith(f"{shown} USD per pull request")


def test_unpriced_spend_is_shown_apart_and_never_as_zero():
    text = sections(rows.change(), rows.spend())["Cost"]
    assert text.startswith("No data: no call has a price.")
    assert "Unpriced, and left out: 1 of 1 call, with 1,100 tokens." in text
    assert "USD" not in text


def test_escaped_defects_stand_beside_the_baselines():
    text = sections(
        *judged(none=4),
        rows.incident(fix_pr=9),
        *run("baseline", approved(*range(10))),
        rows.repository(11, full_name="acme/web"),
        merged(repository=11),
    )["Escaped"]
    assert "| Pilot | 1 | 5 | 20.00 (0.51 to 111.43) |" in text
    assert "| Pilot, repositories with a baseline | 1 | 4 | 25.00 (0.63 to 139.29) |" in text
    assert "| Baseline | 0 | 10 | 0.00 (0.00 to 36.89) |" in text
    assert "Only recorded incidents count" in text
    assert "With no culprit yet, and counted: 1." in text
