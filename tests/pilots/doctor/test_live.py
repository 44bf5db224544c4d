"""`graft pilot doctor --live`."""

import importlib
import inspect
import os
import pkgutil
import sys

import pytest

import pilots.github
from pilots.doctor.live import check_live
from pilots.doctor.live_queries import QUERIES
from pilots.github.client import Client
from pilots.models import Installation, Repository
from tests.support import rows
from tests.support.github import refusals
from tests.support.github.merges import land
from tests.support.github.protocol import ROUTES, Reply
from tests.support.github.published import schema_mistakes
from tests.support.github.review_threads import start_thread
from tests.support.github.server import HANG_UP, primary_limit

LIVE = ["graft_pilot_doctor", "--installation", rows.TEAM, "--live"]
REAL = {
    "GITHUB_APP_ID": os.environ.get("LIVE_GITHUB_APP_ID"),
    "GITHUB_APP_PRIVATE_KEY_PATH": os.environ.get("LIVE_GITHUB_APP_PRIVATE_KEY_PATH"),
    "GITHUB_API_URL": os.environ.get("LIVE_GITHUB_API_URL", "https://api.github.com"),
}
REAL_INSTALLATION = os.environ.get("LIVE_GITHUB_INSTALLATION")


@pytest.fixture
def api(db, github):
    """A repository with one of everything, in a team that has never been synced."""
    rows.load(rows.installation(account="sesame"))
    api = github.team(account="sesame").repository(name="vault")
    pull, bot = api.pull(1, api.member("ali-baba"), body="private words"), github.bot("lint")
    pull.comment(bot, "private words").edit("more private words")
    pull.comment(bot, "private words")
    start_thread(pull, bot, "private words", path="private.py")
    land(pull, ["private.py"])
    return api


def statuses(result):
    return {query["id"]: query["status"] for query in result.json()["queries"]}


def assert_github_answers(processes, installation, env):
    """Enrol the team and run the command, as an operator would."""
    enrolled = processes.run("pilot", "enrol", "--installation", str(installation), **env)
    assert enrolled.returncode == 0, enrolled.stderr
    done = processes.run("pilot", "doctor", "--installation", str(installation), "--live", **env)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "OK   changed_pulls" in done.stdout


@pytest.mark.skipif(
    not (REAL_INSTALLATION and all(REAL.values())), reason="needs LIVE_GITHUB_* credentials"
)
def test_real_github_answers_every_kind_of_query(processes):
    """To run it, set the variables above, then `make test ARGS="-k real_github"`."""
    assert_github_answers(processes, REAL_INSTALLATION, REAL)


def test_the_stand_in_passes_the_same_test(processes, github):
    github.team().repository().pull()
    assert_github_answers(processes, rows.TEAM, github.env)


def test_it_reports_each_querys_requests_and_points(api, github, graft):
    result = graft(*LIVE, "--json")

    queries = result.json()["queries"]
    assert (result.code, statuses(result)) == (0, {query.id: "OK" for query in QUERIES})
    assert all(query["requests"] for query in queries)
    assert sum(query["requests"] for query in queries) == len(github.requests)
    assert sum(query["points"] or 0 for query in queries) == github.points > 0
    assert not Repository.objects.exists()


def test_its_queries_fit_githubs_published_schema(api, github, graft):
    graft(*LIVE)

    assert schema_mistakes(github.queries) == []


def functions_that_take_a_client():
    plumbing = {"auth", "client", "paging"}
    for found in pkgutil.iter_modules(pilots.github.__path__):
        module = importlib.import_module(f"pilots.github.{found.name}")
        for _, function in inspect.getmembers(module, inspect.isfunction):
            is_own = function.__module__ == module.__name__ and found.name not in plumbing
            if is_own and Client in function.__annotations__.values():
                yield function


def test_no_kind_of_query_is_left_out(api, github):
    called = set()
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code))
    try:
        check_live(Installation.objects.get())
    finally:
        sys.setprofile(None)

    functions = list(functions_that_take_a_client())
    assert len(functions) > 20
    assert [each.__qualname__ for each in functions if each.__code__ not in called] == []
    unasked = [
        pattern.pattern
        for _, pattern, *_ in ROUTES
        if not any(pattern.fullmatch(request.path) for request in github.requests)
    ]
    # The stand-in has these two only to test redirects.
    assert unasked == ["/repos/([^/]+/[^/]+)", r"/repositories/(\d+)"]


@pytest.mark.parametrize(
    ("reply", "when", "failed", "words"),
    [
        (refusals.NOT_ACCESSIBLE, "/collaborators/", "role", "denied access (HTTP 403)"),
        (HANG_UP, "/timeline", "timelines_by_rest", "cannot reach GitHub"),
        (Reply(502), "copilotCodeReviewSeverity", "review_threads", "in time"),
        (Reply(200, {"data": {"item0": {"x": 1}}}), "mergeCommit", "merges", "unexpected KeyError"),
    ],
)
def test_a_refusal_is_reported_safely_and_the_rest_go_on(
    api, github, graft, reply, when, failed, words
):
    github.fail(reply, when, times=99)

    result = graft(*LIVE)

    [line] = [line for line in result.out.splitlines() if line.startswith("FAIL")]
    assert result.out.splitlines()[-1].startswith("OK")
    assert (result.code, line.split()[1], words in line) == (1, failed, True)
    for secret in ("sesame", "vault", "ali-baba", "private", "127.0.0.1", "ghs_", *github.tokens):
        assert secret not in result.out + result.err


@pytest.mark.parametrize(
    ("reply", "words"),
    [(refusals.IP_ALLOW_LIST, "IP allow list"), (primary_limit(9), "rate limit")],
)
def test_a_refusal_of_everything_stops_it(api, github, graft, reply, words):
    github.fail(reply, "/access_tokens", times=99)

    result = graft(*LIVE, "--json")

    assert list(statuses(result).values())[2:] == ["FAIL"] + ["SKIP"] * (len(QUERIES) - 3)
    assert (words in result.out, len(github.requests), github.waits) == (True, 3, [])


def test_a_refusal_that_a_sync_can_do_without_is_reported_but_no_failure(api, github, graft):
    github.hides_collaborators = True

    result = graft(*LIVE)

    assert result.code == 0
    assert "collaborators (FORBIDDEN), so roles are asked for one by one" in result.out


def test_it_says_what_an_empty_repository_could_not_test(api, graft):
    api.team.repository(11, "empty")
    rows.load(rows.repository(11, full_name="sesame/empty"))

    result = graft(*LIVE, "--repo", "sesame/empty", "--json")

    assert (result.code, statuses(result)["review_threads"]) == (0, "SKIP")
    assert statuses(result)["policy_file"] == "OK"


@pytest.mark.parametrize(
    ("flags", "words"), [(["--live", "--repo", "a/b"], "unknown"), (["--repo", "a/b"], "--live")]
)
def test_bad_flags_send_nothing(api, github, graft, flags, words):
    result = graft(*LIVE[:-1], *flags)

    assert (result.code, words in result.err, github.requests) == (2, True, [])
