"""What reading GitHub costs in requests, and how many deliveries the endpoint takes."""

import math
import time

import pytest
from django.db import connection

from pilots.jobs.queue import start_job
from pilots.models import Change, Delivery, Job, Vote
from pilots.sync.operations import perform, sweep, sync
from tests.support import rows
from tests.support.live import CARD, WORKING, ago, card_source, delivery, news_of
from tests.support.measure import cost_of_call, scaled
from tests.support.processes import eventually
from tests.support.sender import send_deliveries


def busy_repositories(github, count, pulls):
    """Each pull request has a card that was edited, three other comments and two reviewers."""
    rows.load(rows.installation(), card_source())
    team, bot = github.team(), github.bot("lint")
    repositories = [team.repository(10 + n, f"service{n}") for n in range(count)]
    people = [github.user(f"user{n}") for n in range(12)]
    for n in range(pulls):
        repository, at = repositories[n % count], ago(days=1, minutes=n)
        pull = repository.pull(at=at)
        pull.comment(bot, WORKING, at).edit(f"{CARD} {'text ' * 400}", ago(hours=23))
        for _ in range(3):
            pull.comment(pull.author, "text " * 40, at)
        for reviewer in (people[n % 12], people[(n + 1) % 12]):
            repository.roles[reviewer] = "write"
            pull.review(reviewer, at=at)
    return [pull for repository in repositories for pull in repository.pulls.values()]


@pytest.mark.django_db(transaction=True)
def test_requests_of_a_sync_and_a_sweep(github, figures):
    size, count = max(scaled(2000), 400), 4
    pulls = busy_repositories(github, count, size)

    def requests_of(what, operation, per, unit, target):
        github.requests.clear()
        cost = cost_of_call(lambda: perform(operation, rows.TEAM), repeat=1)
        # Roles grow with the voters of each repository, and not with its pull requests.
        roles = sum(request.path.endswith("/permission") for request in github.requests)
        each = (len(github.requests) - roles) / per
        note = f"{each:.3f} requests a {unit}, and {roles} for roles; at most {target}"
        assert roles <= 6 * count
        figures(what, f"{size:,} pull requests in {count} repositories", cost, note)
        assert each <= target

    requests_of("first sync", sync, size, "pull request", 0.25)
    requests_of("sync, nothing new", sync, count, "repository", 2)
    for pull in pulls:
        for review in pull.reviews:
            pull.comments[0].react(review.author, "+1", ago(hours=22))
    requests_of("sweep, two new votes on each", sweep, size, "pull request", 0.05)
    requests_of("sweep, nothing new", sweep, size, "pull request", 0.05)
    assert Vote.objects.count() == 2 * size


def test_intake_with_workers_busy(github, processes, figures):
    pulls, size = busy_repositories(github, 4, 400), max(scaled(5000), 1500)
    perform(sync, rows.TEAM)
    server = processes.serve(**github.env)
    padding = {"sender": {"text": "x" * 25_000}}  # about the size of GitHub's own
    news = [delivery(news_of(pulls[n % len(pulls)]) | padding) for n in range(size)]

    # The stand-in shares this machine. A pause for the network keeps it from taking a whole core.
    github.fail(lambda request: time.sleep(0.05), times=math.inf)
    github.requests.clear()
    start_job("sweep", rows.TEAM)
    eventually(lambda: github.requests)
    before = len(github.requests)
    statuses, seconds = send_deliveries(server.url, news)
    rate, meanwhile = size / seconds, len(github.requests) - before

    note = f"{rate:,.0f} a second, {size - statuses[202]} failed; at least 250 on SQLite"
    sent = f"{size:,} deliveries, while workers sent {meanwhile} requests"
    figures("webhook intake, workers busy", sent, note=note)
    assert statuses == {202: size}
    assert meanwhile, "the workers were idle"
    assert Delivery.objects.count() == size
    eventually(lambda: not Change.objects.exclude(read_due_at=None).exists(), timeout=300)
    assert not Job.objects.filter(state="failed").exists()
    assert rate >= 250 or connection.vendor != "sqlite"
