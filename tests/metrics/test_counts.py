from datetime import date

import pytest
from pydantic import ValidationError

from metrics.counts import Counts, count_by_day
from pilots.lib.database import snapshot
from pilots.lib.ids import MAX_NUMBER
from pilots.models import Delivery
from tests.support import rows
from tests.support.merged import merged
from tests.support.review_times import PILOT

TENTH = date(2026, 11, 10)


@pytest.fixture(autouse=True)
def team(db):
    rows.load(rows.installation(), rows.repository(), rows.repository(11, full_name="acme/web"))


@snapshot()
def by_day():
    return dict(count_by_day([rows.REPOSITORY], PILOT))


def counts(*records):
    """The counters that are not 0, by day of the month."""
    rows.load(*records)
    found = by_day()
    return {
        day.day: {name: value for name, value in counters if value}
        for (_, day), counters in found.items()
    }


def test_a_pull_request_counts_on_the_day_it_opens_and_the_day_it_ends():
    ended = "2026-11-12T00:00:00Z"
    assert counts(
        rows.change(1, author_kind="agent", merged_at=ended, closed_at=ended),
        rows.change(2, closed_at=ended),
        rows.change(3, author_kind=None),
    ) == {
        10: {"prs_opened": 3, "prs_opened_agent": 1, "prs_opened_human": 1},
        12: {"prs_merged": 1, "prs_merged_agent": 1, "prs_closed_unmerged": 1},
    }


def test_days_are_in_utc_and_the_windows_last_is_left_out():
    times = ["10-31T23:59:59Z", "11-01T00:00:00Z", "11-02T00:30:00+01:00", "12-01T00:00:00Z"]
    changes = (rows.change(n, opened_at=f"2026-{at}") for n, at in enumerate(times, 1))
    assert counts(*changes) == {1: {"prs_opened": 2, "prs_opened_human": 2}}


def test_excluded_authors_and_other_repositories_count_for_nothing():
    bot = merged(author_login="Dependabot[bot]", opened_at=rows.NOON)
    elsewhere = [merged(repository=11), rows.card(repository=11), rows.incident(repository=11)]
    assert counts(bot, rows.verdict(), *elsewhere) == {}


def test_cards_and_displays_count_by_their_status():
    assert counts(
        rows.change(opened_at="2026-10-01T00:00:00Z"),
        rows.card(verifier="agree"),
        rows.card(key="b", verifier="disagree"),
        rows.card(key="c", status="unavailable", verifier="error"),
        rows.display(),
        rows.display(card=None, status="pending"),
    )[10] == {
        "cards_ok": 2,
        "cards_unavailable": 1,
        "verifier_agree": 1,
        "verifier_disagree": 1,
        "verifier_error": 1,
        "displays_ok": 1,
        "displays_pending": 1,
    }


def test_spend_keeps_unpriced_calls_apart_and_outgrows_32_bits():
    assert counts(
        rows.change(opened_at="2026-10-01T00:00:00Z"),
        rows.spend(cost_usd="12.5"),
        rows.spend(key="b", input_tokens=MAX_NUMBER, output_tokens=MAX_NUMBER),
    )[10] == {
        "calls": 2,
        "input_tokens": MAX_NUMBER + 1000,
        "output_tokens": MAX_NUMBER + 100,
        "cost_nanos": 12_500_000_000,
        "unpriced_calls": 1,
        "unpriced_tokens": 2 * MAX_NUMBER,
    }


@pytest.mark.parametrize(
    "other",
    [
        {"evaluated_at": "2026-11-09T00:00:00Z"},
        {"evaluated_at": "2026-11-11T00:00:00Z", "head_sha": "an-earlier-head"},
        {"evaluated_at": "2026-11-11T00:00:00Z", "worked_out": True},
    ],
)
def test_a_merge_has_one_verdict_the_bots_latest_at_its_head(other):
    verdicts = [rows.verdict(verdict="would_block"), rows.verdict(**other)]
    assert counts(merged(at="2026-11-20T00:00:00Z"), *verdicts) == {
        20: {"prs_merged": 1, "prs_merged_human": 1, "merged_would_block": 1}
    }


def test_incidents_count_until_they_are_removed():
    removed = rows.incident(culprit_pr=3, removed_at=rows.NOON)
    assert counts(rows.incident(culprit_pr=1), rows.incident(fix_pr=2), removed) == {
        10: {"incidents": 2, "incidents_unlinked": 1}
    }


def test_a_delivery_counts_for_the_repository_that_it_names():
    for guid, repository in enumerate([rows.REPOSITORY, 11, None]):
        Delivery.objects.create(
            guid=guid, installation_id=rows.TEAM, repository_id=repository, received_at=rows.NOON
        )
    assert by_day() == {(rows.REPOSITORY, TENTH): Counts(deliveries=1)}


@pytest.mark.parametrize("stored", [{"accuracy": 1}, {"calls": -1}, {"calls": 1.5}, {"calls": "1"}])
def test_the_schema_holds_only_known_whole_counters(stored):
    with pytest.raises(ValidationError):
        Counts.model_validate(stored)
