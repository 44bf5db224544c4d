import json
import random
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.proportion import confint_proportions_2indep

from metrics.demo import review_time_records
from metrics.review_time.comparison import ReviewTime, compare_review_time, share_fell
from metrics.review_time.selection import runs_for_report
from pilots.lib.window import Window
from pilots.records.store import store_records
from tests.support import rows
from tests.support.review_times import PILOT, approved, run, unapproved

OFFICE = "Mon-Fri 09:00-18:00 UTC"
SLOW, FAST = range(400, 440), range(100, 140)


@pytest.fixture
def team(db):
    rows.load(rows.installation(), rows.repository(), rows.repository(11, full_name="acme/web"))


def compare(*runs, window=PILOT):
    rows.load(*(record for records in runs for record in records))
    return compare_review_time(rows.repository_ids(installation=rows.TEAM), window)


def agents(minutes):
    return approved(*minutes, author_kind="agent")


def test_with_no_runs_it_names_the_command(team):
    section = compare()
    assert (section.all, section.agent_standing) == (None, "no_data")
    assert section.supplied_by.startswith("graft baseline ")


def test_it_gives_the_change_in_the_median_inside_its_interval(team):
    section = compare(run("baseline", approved(*SLOW)), run("shadow", approved(*FAST)))
    shift = section.human.minutes_to_first_approval
    assert (shift.baseline.median, shift.shadow.median) == (419.5, 119.5)
    assert (
        shift.change_interval.lower
        < shift.change
        == 119.5 / 419.5 - 1
        < shift.change_interval.upper
    )
    assert shift.minutes_interval.lower < -300 < shift.minutes_interval.upper
    assert section.agent.shadow.prs == 0
    assert section.supplied_by is None


def test_only_repositories_with_both_runs_are_pooled(team):
    section = compare(
        run("baseline", approved(*SLOW)),
        run("shadow", approved(*FAST)),
        run("baseline", approved(1, 2, 3), repository=11),
    )
    assert section.all.baseline.prs == len(SLOW)
    assert [(runs.installation, runs.not_compared) for runs in section.repositories] == [
        (rows.TEAM, None),
        (rows.TEAM, "no_shadow"),
    ]


def test_another_teams_runs_are_left_out(team):
    rows.load(rows.installation(2, "other"), rows.repository(20, 2, "other/app"))
    section = compare(run("baseline", repository=20), run("shadow", repository=20))
    assert section.repositories == []


def test_an_unfinished_run_is_never_used(team):
    section = compare(run("baseline", approved(*SLOW), finished=False), run("shadow"))
    assert section.repositories[0].not_compared == "no_baseline"


@pytest.mark.parametrize(
    ("baseline", "shadow", "obstacle"),
    [
        ({}, {"schedule": OFFICE}, "different_schedules"),
        ({"schedule": OFFICE}, {"schedule": f"{OFFICE} except 2026-11-11"}, "different_schedules"),
        ({"base": "main"}, {}, "different_bases"),
        ({"until": "2026-11-02"}, {}, "periods_overlap"),
    ],
)
def test_unlike_runs_are_never_compared(team, baseline, shadow, obstacle):
    section = compare(
        run("baseline", approved(*SLOW), **baseline), run("shadow", approved(*FAST), **shadow)
    )
    assert section.all is None
    assert section.repositories[0].not_compared == obstacle


def test_the_latest_comparable_baseline_is_used(team):
    section = compare(
        run("baseline", approved(1)),
        run("baseline", approved(2)),
        run("baseline", approved(3), schedule=OFFICE),
        run("shadow"),
    )
    assert section.all.minutes_to_first_approval.baseline.median == 2


def test_the_shadow_run_is_the_latest_of_those_that_cover_most_of_the_window(team):
    section = compare(
        run("baseline"),
        run("shadow", approved(1)),
        run("shadow", approved(2), until="2026-12-15"),
        run("shadow", approved(3), since="2026-11-20"),
        run("shadow", approved(4), since="2026-12-01", until="2027-03-01"),
    )
    assert section.all.minutes_to_first_approval.shadow.median == 2


def test_shadow_pull_requests_opened_outside_the_window_are_left_out(team):
    late = approved(999, opened_at="2026-11-15T00:00:00Z")
    window = Window(PILOT.since, date(2026, 11, 15))
    section = compare(run("baseline"), run("shadow", approved(5) + late), window=window)
    assert section.all.shadow.prs == 1
    assert section.repositories[0].days_unread == 0


def test_a_run_does_not_cover_days_that_had_not_come_when_it_was_taken(team):
    section = compare(
        run("baseline"),
        run("shadow", approved(1), started_at="2026-11-05T12:00:00Z"),
        run("shadow", approved(2), started_at="2026-11-21T12:00:00Z", until="2026-11-21"),
    )
    assert section.all.minutes_to_first_approval.shadow.median == 2
    assert section.repositories[0].days_unread == 10


def test_a_run_keeps_its_count_of_merged_pull_requests(team):
    rows.load(*run("baseline", approved(1, 2) + unapproved(1, "merged") + unapproved(4, "closed")))
    [runs] = runs_for_report(rows.repository_ids(), PILOT)
    assert runs.baseline.merged == 3


def test_pull_requests_outside_the_median_are_counted_beside_it(team):
    rest = (
        unapproved(3) + unapproved(1, "draft") + unapproved(2, "closed") + unapproved(4, "merged")
    )
    shadow = compare(run("baseline"), run("shadow", approved(5) + rest)).all.shadow
    assert (shadow.approved, shadow.waiting, shadow.never_reviewed, shadow.still_open) == (
        1,
        3,
        6,
        4,
    )


@pytest.mark.parametrize(
    ("shadow", "standing"),
    [
        (agents(FAST), "met"),
        (agents(range(300, 340)), "missed"),
        (agents(range(10, 410, 10)), "undecided"),
        (agents([1, 2, 3, 4]), "no_data"),
    ],
)
def test_the_agents_target_is_settled_only_by_the_whole_interval(team, shadow, standing):
    assert compare(run("baseline", agents(SLOW)), run("shadow", shadow)).agent_standing == standing


def test_ignoring_requests_does_not_meet_the_target(team):
    ignored = unapproved(20, author_kind="agent")
    section = compare(run("baseline", agents(SLOW)), run("shadow", agents(FAST) + ignored))
    assert section.agent.fewer_approved
    assert section.agent_standing == "undecided"


def test_working_time_is_compared_beside_elapsed_time(team):
    section = compare(
        run("baseline", approved(*SLOW, working_minutes_to_first_approval=80), schedule=OFFICE),
        run("shadow", approved(*FAST, working_minutes_to_first_approval=60), schedule=OFFICE),
    )
    assert section.all.working_minutes_to_first_approval.change == -0.25


def test_a_baseline_of_no_time_gives_strict_json_that_reads_back(team):
    section = compare(run("baseline", approved(*[0] * 9)), run("shadow", approved(*FAST)))
    text = json.dumps(section.model_dump(mode="json"), allow_nan=False)
    assert ReviewTime.model_validate_json(text) == section
    assert section.all.minutes_to_first_approval.change is None


def test_the_demos_runs_fill_the_section_in_three_queries(team, django_assert_num_queries):
    before = Window(date(2026, 8, 1), PILOT.since)
    store_records(review_time_records([10, 11], before, PILOT, random.Random(1)))
    repositories = rows.repository_ids()
    with django_assert_num_queries(3):
        section = compare_review_time(repositories, PILOT)
    assert section.agent.minutes_to_first_approval.change_interval
    assert section.human.minutes_to_merge.change_interval


@given(st.tuples(*[st.integers(1, 200)] * 4))
def test_a_fall_in_a_share_agrees_with_statsmodels_newcombe_interval(counts):
    before, after = (counts[0], sum(counts[:2])), (counts[2], sum(counts[2:]))
    lower, _ = confint_proportions_2indep(*before, *after, method="newcomb")
    assert share_fell(*before, *after) == (lower > 0)
