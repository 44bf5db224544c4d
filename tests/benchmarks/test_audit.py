"""How narrow and how honest an audit's intervals are, and how fast the next finding shows."""

import pytest

from gate.audit.draw import MAX_SIZE
from pilots.models import Installation
from tests.support import audits, console
from tests.support.audit_simulation import (
    NO_SIGNAL,
    PUBLIC,
    gap_coverage,
    performance,
    plain_grades_for,
)
from tests.support.measure import cost_of_call, same_on_any_database, scaled

RUNS = max(scaled(10_000), 3000)
GRADES = 100


@same_on_any_database
@pytest.mark.parametrize(
    ("proxy", "population", "least"),
    [("the public proxy", PUBLIC, 1.8), ("a proxy that says nothing", NO_SIGNAL, 1 / 1.25)],
)
def test_width_and_coverage(figures, proxy, population, least):
    held, width = performance(population, GRADES, RUNS)
    plain = plain_grades_for(width, population.truth)
    early = min(performance(population, GRADES, RUNS, stop)[0] for stop in (5, 10, 20, 40, 70))

    note = (
        f"as narrow as {plain} plain grades, at least {least * GRADES:.0f}; holds the truth "
        f"{held:.1%}, and {early:.1%} at worst if stopped early; at least 93%"
    )
    figures(f"Audit with {proxy}", f"{RUNS:,} audits of {GRADES} grades", note=note)
    assert plain >= least * GRADES
    assert min(held, early) >= 0.93


@same_on_any_database
def test_coverage_of_a_difference(figures):
    held = min(gap_coverage(PUBLIC, NO_SIGNAL, GRADES, RUNS, stop) for stop in (20, None))
    figures("Audit, gap between two bots", f"{RUNS:,} audits", note=f"{held:.1%}; at least 93%")
    assert held >= 0.93


@pytest.mark.django_db
@pytest.mark.parametrize("size", [MAX_SIZE // 10, MAX_SIZE])
def test_the_next_finding(figures, size):
    """From a key press to the next page, late in an audit. The text is made up."""
    audits.load_trial(2 * size)
    Installation.objects.update(made_up=True)
    audit = audits.draw(size=size)
    audits.grade_all(audit, first=2 * size - 10)
    client = console.client_of("grader")
    pages = [client.post(f"/admin/grading/{audit.pk}/", follow=True)]

    def grade():
        pages.append(client.post(pages[-1].request["PATH_INFO"], {"grade": "wrong"}, follow=True))

    cost = cost_of_call(grade)
    figures("Grading, the next finding", f"{2 * size:,} drawn", cost, "under 0.3 s")
    assert pages[-1].context["item"].position == 2 * size - 6
    assert cost.seconds < 0.3
