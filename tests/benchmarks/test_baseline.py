"""What a baseline costs in requests, and what its comparison adds to a report."""

import random
from datetime import date, timedelta

import pytest

from metrics.demo import review_time_records
from metrics.models import ReviewTimePR
from metrics.review_time.comparison import compare_review_time
from pilots.lib.window import Window
from pilots.records.store import store_records
from tests.support import rows
from tests.support.github.server import PERSONAL_TOKEN
from tests.support.measure import cost_of_call, scaled
from tests.support.review_times import PILOT, reviewed_pulls

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(("auth", "target"), [("app", 0.03), ("token", 1.05)])
def test_requests_for_each_pull_request(github, graft, settings, figures, auth, target):
    settings.GRAFT_BASELINE_GITHUB_TOKEN = PERSONAL_TOKEN
    rows.load(rows.installation(), rows.repository())
    api, size = github.team().repository(), max(scaled(1000), 600)
    apart = timedelta(days=90) / size
    reviewed_pulls(api, 200, "2026-01-01T00:00:00Z")
    pulls = reviewed_pulls(api, size, "2026-08-01T00:00:00Z", apart)
    reviewed_pulls(api, size // 10, "2026-11-01T00:00:00Z", apart)
    for long_running in pulls[::500]:
        for _ in range(120):
            long_running.push("Another commit")

    period = ["--from", "2026-08-01", "--to", "2026-11-01"]
    run = graft("graft_baseline", "--repo", "acme/api", *period, "--auth", auth, "--json").json()

    each = len(github.requests) / size
    note = f"{each:.3f} requests each; at most {target}"
    figures(f"graft baseline --auth {auth}", f"{size:,} pull requests", note=note)
    assert len(run["prs"]) == size
    assert each <= target


def test_the_comparison_in_a_report(figures):
    ids = range(1, max(scaled(100), 2) + 1)
    rows.load(rows.installation(), *(rows.repository(n, full_name=f"acme/{n}") for n in ids))
    before = Window(date(2026, 8, 1), PILOT.since)
    store_records(review_time_records(ids, before, PILOT, random.Random(1)))
    repositories = rows.repository_ids()

    cost = cost_of_call(lambda: compare_review_time(repositories, PILOT))

    figures("review time in the report", f"{ReviewTimePR.objects.count():,} pull requests", cost)
    assert cost.queries == 3
