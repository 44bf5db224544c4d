"""A team with 500 repositories: requests to GitHub, an import's queries, and pages after one."""

import pytest
from django.db import connection

from pilots.models import Change, Installation, PolicyVerdict, Reviewer
from pilots.records.files import import_records
from pilots.sync.operations import perform, sync
from pilots.sync.teams import discover
from tests.support import bulk, console, rows
from tests.support.github.large import large_team
from tests.support.measure import cost_of_call, scaled

REPOSITORIES = 500
PAGE_SECONDS = 1.5


@pytest.mark.django_db(transaction=True)
def test_requests_of_a_sync(github, figures):
    """Half have merged, and each has two votes. Of the 2,000 roles, one in twenty is too low."""
    large_team(github, REPOSITORIES, 3000, merged_every=2)
    for repository in list(github.repositories.values())[::5]:
        repository.roles[github.user("user0")] = "read"

    def requests_of(what, target):
        github.requests.clear()
        github.points = 0
        cost = cost_of_call(lambda: (discover(), perform(sync, rows.TEAM)), repeat=1)
        sent = len(github.requests)
        roles = sum(request.path.endswith("/permission") for request in github.requests)
        note = (
            f"{sent} requests, {roles} for one role, and {github.points} points; at most {target}"
        )
        figures(what, f"3,000 pull requests in {REPOSITORIES} repositories", cost, note)
        assert sent <= target

    requests_of("first sync", 600)
    assert Change.objects.exclude(updated_at=None).count() == 3000
    assert PolicyVerdict.objects.count() == 1500
    assert Reviewer.objects.filter(verified=True).count() == 6000 - 300
    requests_of("sync, nothing new", 30)


@pytest.mark.django_db(transaction=True)
def test_queries_of_an_import(figures):
    votes, per_line = max(scaled(30_000), 6000), []
    for team, repositories in [(1, 5), (2, REPOSITORIES)]:
        file = bulk.record_file(votes, [team], repositories)
        lines = file.getvalue().count(b"\n")
        cost = cost_of_call(lambda file=file: import_records(file, "file"), repeat=1)
        per_line.append(cost.queries / lines)
        size = f"{lines:,} records in {repositories} repositories"
        figures("import", size, cost, f"{1000 * per_line[-1]:.1f} queries for 1,000 records")
    assert per_line[1] <= per_line[0] * 1.1


@pytest.mark.django_db(transaction=True)
def test_pages_just_after_a_purge_and_an_import(graft, figures):
    """PostgreSQL's statistics then say that the tables are empty, until something renews them."""
    votes = scaled(100_000)
    bulk.fill(votes)
    for team in Installation.objects.all():
        confirmed = ("--installation", team.pk, "--confirm", team.account, "--even-if-active")
        assert graft("graft_pilot_purge", *confirmed).code == 0
    with connection.cursor() as cursor:
        bulk.analyse(cursor)
    file = bulk.record_file(votes, [1, 2], REPOSITORIES)
    size = f"{votes:,} votes in {REPOSITORIES} repositories"
    figures("import after a purge", size, cost_of_call(lambda: import_records(file, "f"), repeat=1))
    console.furnish(bulk.WINDOW)
    client = console.client_of("superuser")
    client.get("/admin/password_change/")  # loads the templates

    def first_visit(url):
        statuses = []
        cost = cost_of_call(lambda: statuses.append(client.get(url).status_code), repeat=1)
        assert statuses == [200], url
        return cost

    pages = console.reports(bulk.WINDOW) | console.lists() | console.other_pages(bulk.WINDOW)
    costs = {name: first_visit(url) for name, url in pages.items()}
    for name in sorted(costs, key=lambda name: -costs[name].seconds)[:8]:
        figures(
            f"After a purge and an import: {name}", size, costs[name], f"under {PAGE_SECONDS} s"
        )
    assert {
        name: cost.seconds for name, cost in costs.items() if cost.seconds >= PAGE_SECONDS
    } == {}
