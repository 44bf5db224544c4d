"""The pages and routes that call GitHub while their caller waits give up soon, and say why."""

import threading
from datetime import timedelta
from math import inf

import pytest

from pilots.models import Job
from tests.support.api import Caller, error
from tests.support.github.protocol import Reply
from tests.support.github.server import primary_limit

FIND, ENROL = "/admin/pilots/installation/find/", "/admin/pilots/installation/enrol/"
ALLOW_LIST = "/admin/gate/allowlist/add/"
LOOK_UP = {"name": "leads", "teams": [1], "people": "ann\nbob\n", "look_up": "1"}
PAGES = [(FIND, {}), (ENROL, {"installation": 9}), (ALLOW_LIST, LOOK_UP)]


@pytest.fixture
def hang(github, monkeypatch):
    """A reply that comes only when the test has ended."""
    monkeypatch.setattr("pilots.github.limits.PAGE_WAIT", timedelta(seconds=0.9))
    ended = threading.Event()
    yield lambda request: ended.wait() and None
    ended.set()


@pytest.mark.parametrize(("url", "fields"), PAGES)
def test_a_request_that_hangs_is_sent_once(coordinator, teams, github, hang, url, fields):
    github.fail(hang, times=inf)

    page = coordinator.post(url, fields, follow=True).text

    assert "took too long to answer" in page
    assert (len(github.requests), github.waits) == (1, [])


@pytest.mark.parametrize(("url", "fields"), PAGES)
def test_an_answer_that_trickles_is_given_up(coordinator, teams, github, monkeypatch, url, fields):
    monkeypatch.setattr("pilots.github.limits.PAGE_WAIT", timedelta(seconds=0.3))
    github.fail(Reply(200, b" " * 60), times=inf)
    github.trickle_seconds = 0.05

    assert "took too long to answer" in coordinator.post(url, fields, follow=True).text


@pytest.mark.parametrize(("url", "fields"), PAGES)
def test_a_rate_limit_is_not_waited_for(coordinator, teams, github, url, fields):
    github.fail(primary_limit(3), times=inf)

    page = coordinator.post(url, fields, follow=True).text

    assert "rate limit lasts until" in page
    assert ("--max-wait" in page, github.waits) == (False, [])


def test_a_slow_look_up_keeps_the_logins_that_it_found(coordinator, teams, github, hang):
    github.team(), github.user("ann", 201), github.user("bob", 202)
    github.fail(hang, "/users/bob")

    page = coordinator.post(ALLOW_LIST, LOOK_UP, follow=True).text

    assert "ann:201\nbob\n" in page
    assert "look up the rest again" in page


@pytest.mark.parametrize(
    ("path", "body"),
    [("/installations/9/enrol", {}), ("/installations/1/resolve-logins", {"text": "ann\nbob"})],
)
def test_a_route_sends_a_request_that_hangs_once(teams, github, hang, path, body):
    github.fail(hang, times=inf)

    _, message = error(Caller("write").post(path, body))

    assert "took too long to answer" in message
    assert (len(github.requests), github.waits) == (1, [])


@pytest.mark.parametrize("through", ["form", "route"])
def test_a_baseline_is_queued_if_the_check_of_its_branch_hangs(
    coordinator, teams, github, hang, through
):
    github.fail(hang, times=inf)
    run = {"period": "baseline", "since": "2026-10-01", "until": "2026-11-01", "base": "next"}

    if through == "form":
        coordinator.post("/admin/metrics/reviewtimerun/add/", run | {"repository": 10})
    else:
        Caller("write").post("/baseline-runs", run | {"repository": "acme/api"})

    assert Job.objects.filter(kind="baseline").count() == 1
    assert (len(github.requests), github.waits) == (1, [])
