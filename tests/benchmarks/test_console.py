"""Every page of the console, over a pilot and one ten times its size."""

import pytest

from gate.report import build_report
from gate.scope import resolve_scope
from tests.support import bulk, console
from tests.support.measure import cost_of_call, scaled

PAGE_SECONDS = 0.3
SHOWN = 8
MOST_REPORTS = 1.5
"""Home and Gate may take this many times the report's own time, and a small page's besides."""
SMALL_PAGE_SECONDS = 0.1


@pytest.mark.parametrize("votes", [scaled(10_000), scaled(100_000)])
def test_every_page(transactional_db, figures, votes):
    bulk.fill(votes)
    console.furnish(bulk.WINDOW, range(3))
    client = console.client_of("superuser")
    size, slow = f"{votes:,} votes", {}

    def measure(name, url):
        assert client.get(url).status_code == 200, name
        return cost_of_call(lambda: client.get(url))

    scope = resolve_scope(pilot=console.PILOT, until=bulk.WINDOW.until)
    report = cost_of_call(lambda: build_report(scope)).seconds
    for name, url in console.reports(bulk.WINDOW).items():
        cost = measure(name, url)
        figures(f"Console: {name}", size, cost, f"{cost.seconds / report:.2f} of the report's time")
        if cost.seconds > MOST_REPORTS * report + SMALL_PAGE_SECONDS:
            slow[name] = cost.seconds

    pages = console.lists() | console.other_pages(bulk.WINDOW)
    costs = {name: measure(name, url) for name, url in pages.items()}
    slowest_first = sorted(costs, key=lambda name: -costs[name].seconds)
    for name in slowest_first[:SHOWN]:
        figures(f"Console: {name}", size, costs[name], f"under {PAGE_SECONDS} s")
    rest = slowest_first[SHOWN:]
    figures(
        f"Console: slowest of {len(rest)} more", size, costs[rest[0]], f"under {PAGE_SECONDS} s"
    )
    slow |= {name: cost.seconds for name, cost in costs.items() if cost.seconds >= PAGE_SECONDS}
    assert slow == {}
