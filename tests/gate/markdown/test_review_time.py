import pytest

from gate.markdown.review_time import render
from metrics.review_time.comparison import compare_review_time
from tests.support import rows
from tests.support.review_times import PILOT, approved, run, unapproved

pytestmark = pytest.mark.django_db


def section(*runs, name="acme/api"):
    records = (record for records in runs for record in records)
    rows.load(rows.installation(), rows.repository(full_name=name), *records)
    return render(compare_review_time(rows.repository_ids(), PILOT))


def row(text, label):
    [line] = [line for line in text.splitlines() if line.startswith(f"| {label}")]
    return [cell.strip() for cell in line.split("|")[2:-1]]


def test_with_no_data_it_says_so_and_names_the_command():
    text = section()
    assert text.startswith("## Review time (indicative)\n\nNo data.")
    assert "`graft baseline " in text


def test_each_median_stands_beside_what_it_leaves_out():
    text = section(
        run("baseline", approved(*[120] * 20, author_kind="agent")),
        run(
            "shadow", approved(*[30] * 5, author_kind="agent") + unapproved(9, author_kind="agent")
        ),
    )
    assert row(text, "First approval, agent") == [
        "2.0 h (of 20; 0 waiting, 0 never reviewed)",
        "30 min (of 5; 9 waiting, 0 never reviewed)",
        "-75% (-75% to -75%)",
    ]
    assert "50% faster to first approval: **not settled" in text
    assert "smaller share of pull requests was approved than before (all, agent)" in text


def test_a_small_cell_shows_no_figure():
    text = section(run("baseline", approved(*[120] * 5)), run("shadow", approved(*[30] * 4)))
    assert row(text, "Merge, all") == ["2.2 h (of 5; 0 open)", "n<5 (of 4; 0 open)", "n<5"]


def test_a_change_from_no_time_is_given_as_a_time():
    text = section(run("baseline", approved(*[0] * 5)), run("shadow", approved(*[30] * 5)))
    assert row(text, "First approval, all")[2] == "+30 min (+30 min to +30 min)"


def test_working_time_has_rows_where_there_is_a_schedule():
    prs = approved(*[600] * 5, working_minutes_to_first_approval=90)
    text = section(*(run(p, prs, schedule="Mon-Fri 9-18 UTC") for p in ("baseline", "shadow")))
    assert "| … in working hours    | 1.5 h (of 5)" in text


def test_a_repository_that_is_left_out_is_named_as_text():
    text = section(run("baseline"), run("shadow", schedule="Mon 9-18 UTC"), name="acme/*api*")
    assert r"Not compared: acme/\*api\* (runs taken under different working hours" in text


def test_a_shadow_run_that_stops_short_of_the_window_is_pointed_out():
    text = section(run("baseline"), run("shadow", until="2026-11-24"))
    assert "miss up to 7 of the window's days" in text
