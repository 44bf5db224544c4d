"""For each fault of the GitHub stand-in: read the page, do what it says, and end up healthy."""

import re
import socket
import time
from html import unescape
from math import inf

import pytest
from django.db.models import F
from django.utils import timezone
from django.utils.html import strip_tags

from graft.console.pages import url_of
from metrics.review_time.baseline import queue_run
from metrics.review_time.plan import BaselinePlan
from pilots.doctor.diagnosis import diagnose
from pilots.github.permissions import READ_PERMISSIONS
from pilots.jobs.broker import Schedule
from pilots.jobs.queue import start_job
from pilots.jobs.schedules import set_schedules
from pilots.lib.window import Window
from pilots.models import Heartbeat, Installation, Job, Repository, Vote
from pilots.policy.schema import POLICY_PATH
from tests.support import rows
from tests.support.github import refusals
from tests.support.github.merges import commit_to_base, land
from tests.support.github.protocol import Reply
from tests.support.github.review_threads import start_thread
from tests.support.github.server import HANG_UP, primary_limit, secondary_limit
from tests.support.jobs import run_due_jobs
from tests.support.live import CARD, ago, card_source
from tests.support.processes import ROOT

TEAMS = "/admin/pilots/installation"
POLICY = (ROOT / "docs/pilots/graft.service.yaml").read_text()


def text_of(html):
    text = " ".join(unescape(strip_tags(html.replace("<dd>", " "))).split())
    assert not re.search(r"graft [a-z]|--max-", text)
    return text


def failed_job_link(html):
    health = re.search(r'(?s)id="health".*?</section>', html)[0]
    return re.search(r'href="(/admin/pilots/job/\d+/change/)"', health)[1]


class Console:
    """A coordinator's browser, with a worker that runs whatever they start."""

    def __init__(self, client):
        self.client, self.team = client, rows.TEAM

    def html(self, url=None):
        """The page at `url`, or else the team's."""
        return self.client.get(url or f"{TEAMS}/{self.team}/change/").text

    def text(self, url=None):
        return text_of(self.html(url))

    def press(self, label, url=None):
        return self.submit(label, self.html(url))

    def submit(self, label, html):
        """Submit the form that has this enabled button, and return the job that it starts."""
        form = next(
            form
            for form in re.findall(r"(?s)<form.*?</form>", html)
            if f">{label}</button>" in form
        )
        button = re.search(f"<button([^>]*)>{label}</button>", form)[1]
        assert "disabled" not in button
        fields = dict(re.findall(r'name="(\w+)" value="(\w+)"', button))
        assert self.client.post(re.search('action="(.*?)"', form)[1], fields).status_code == 302
        started = Job.objects.latest("pk")
        run_due_jobs()
        return Job.objects.get(pk=started.pk)

    def assert_healthy(self):
        html = self.html()
        if "is not rolled up. Run “Roll up”" in text_of(html):  # as after any first sync
            self.submit("Roll up", html)
            html = self.html()
        checks = diagnose(Installation.objects.get(pk=self.team)).checks
        assert [check.detail for check in checks if check.status != "OK"] == []
        assert "Health Healthy" in text_of(html)
        assert Vote.objects.count() == 1


def with_card(pull):
    pull.comment(pull.repository.world.bot("lint", 900), CARD, pull.created_at)
    return pull


@pytest.fixture
def api(db, github):
    rows.load(rows.installation(), card_source())
    api = github.team().repository()
    ann, pull = api.member("ann", id=201), api.pull(1, at=ago(hours=10))
    pull.review(ann, at=ago(hours=9))
    pull.comment(github.bot("lint", 900), CARD, ago(hours=9)).react(ann, at=ago(hours=8))
    return api


@pytest.fixture
def console(api, coordinator):
    set_schedules()
    Heartbeat.objects.create(cluster="here", beat_at=timezone.now())
    return Console(coordinator)


OUTAGE, ALLOW = "If GitHub reports an outage", "add this server's public address"
ACCESS = "check the App's access"
REPLIES = {
    "down": (Reply(503), "", "is failing (HTTP 503)", OUTAGE),
    "crashing": (Reply(500), "/graphql", "is failing (HTTP 500)", OUTAGE),
    "timing out": (Reply(502), "/graphql", "could not finish a request in time", OUTAGE),
    "hanging up": (HANG_UP, "", "the connection was cut before it answered", OUTAGE),
    "not GitHub": (Reply(200, b"<html>"), "", "sent no JSON", "GITHUB_API_URL"),
    "bad key": (refusals.BAD_CREDENTIALS, "", "refused the credentials", "a current private key"),
    "allow list": (refusals.IP_ALLOW_LIST, "", "IP allow list", ALLOW),
    "allow list, later": (refusals.IP_ALLOW_LIST, "/collaborators/", "IP allow list", ALLOW),
    "allow list, GraphQL": (refusals.IP_ALLOW_LIST_IN_GRAPHQL, "/graphql", "IP allow list", ALLOW),
    "no token": (refusals.NOT_ACCESSIBLE, "/access_tokens", "not give the App a token", ACCESS),
    "no list": (refusals.NOT_ACCESSIBLE, "/installation/", "denied access (HTTP 403)", ACCESS),
    "blocked": (Reply(451), "UPDATED_AT", "(acme/api): GitHub blocks the repository", ACCESS),
    "not found": (Reply(404), "UPDATED_AT", "(acme/api): GitHub has no such thing", ACCESS),
    "repository": (refusals.NOT_ACCESSIBLE, "UPDATED_AT", "1 repository (acme/api)", ACCESS),
    "roles": (refusals.NOT_ACCESSIBLE, "/collaborators/", "reviewer's role (in acme/api)", ACCESS),
}


def assert_retry_mends(console, mend, cause, remedy):
    job = console.press("Sync")

    assert job.state == "failed"
    team_page = console.html()
    assert cause in text_of(team_page)
    job_page = console.html(link := failed_job_link(team_page))
    said = text_of(job_page)
    assert (link, cause in said, remedy in said) == (url_of(job), True, True), said
    assert "Lost Nothing." in said
    assert "The next scheduled sync tries again." in said
    assert "badge good" not in job_page

    mend()

    assert console.submit("Retry", job_page).state == "done"
    console.assert_healthy()
    said = console.text(link)
    assert "taken over its work" in said
    assert "Retry" not in said


@pytest.mark.parametrize(("reply", "when", "cause", "remedy"), REPLIES.values(), ids=REPLIES)
def test_a_refused_request(console, github, reply, when, cause, remedy):
    github.fail(reply, when, times=inf)

    assert_retry_mends(console, github.faults.clear, cause, remedy)


def test_a_github_that_does_not_answer(console, github, monkeypatch):
    monkeypatch.setattr("pilots.github.client.TIMEOUT", (5, 0.02))
    github.fail(lambda request: time.sleep(0.1), "/access_tokens", times=inf)

    def mend():
        github.faults.clear()
        monkeypatch.setattr("pilots.github.client.TIMEOUT", (5, 5))

    assert_retry_mends(console, mend, "took too long to answer", OUTAGE)


def test_an_answer_that_trickles(console, github, monkeypatch):
    monkeypatch.setattr("pilots.github.client.TIMEOUT", (0.05, 0.05))
    github.trickle_seconds = 0.005

    def mend():
        github.trickle_seconds = 0
        monkeypatch.setattr("pilots.github.client.TIMEOUT", (5, 5))

    assert_retry_mends(console, mend, "took too long to answer", OUTAGE)


def test_a_token_that_never_spreads(console, github):
    github.spread_seconds = 600

    def mend():
        github.spread_seconds = 0

    assert_retry_mends(console, mend, "new installation token was refused", OUTAGE)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"error": "FORBIDDEN"}, "denied access"), ({"too_heavy": True}, "could not finish")],
)
def test_pull_requests_that_cannot_be_read(console, api, github, fault, cause):
    pulls = [with_card(api.pull(number, at=ago(hours=5))) for number in range(2, 12)]

    def strike(request):
        for pull in pulls:
            vars(pull).update(fault)

    def mend():
        github.faults.clear()
        for pull in pulls:
            pull.error, pull.too_heavy = None, False

    github.fail(strike, "headRefOid")

    assert_retry_mends(console, mend, "10 pull requests (acme/api#2, acme/api#3", cause)


@pytest.mark.parametrize("field", ["comments", "path"])
def test_a_review_thread_that_cannot_be_read(console, api, github, field):
    thread = start_thread(api.pulls[1], github.bot("lint"), at=ago(hours=9))
    thread.broken_field = field

    def mend():
        thread.broken_field = None

    assert_retry_mends(console, mend, "(acme/api#1): GitHub left out some of its review", ACCESS)


def test_a_server_that_is_not_listening(console, github, settings):
    def mend():
        settings.GITHUB_API_URL = github.url

    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        settings.GITHUB_API_URL = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert_retry_mends(console, mend, "it refused the connection", OUTAGE)


def test_a_baseline_that_fails_says_that_it_is_lost_and_can_be_retried(console, api, github):
    console.press("Sync")
    github.fail(refusals.IP_ALLOW_LIST, "/graphql")
    week = Window(ago(days=7).date(), ago().date())
    with_card(api.pull(2, at=ago(days=3))).merge(ago(days=2))
    link = url_of(queue_run(Repository.objects.get(), BaselinePlan(week)))
    run_due_jobs()
    console.press("Sync")

    said = console.text(failed_job_link(console.html()))

    assert "Lost This run" in said
    assert "It is not tried again by itself." in said
    assert "See the run" in console.text(url_of(console.press("Retry", link)))
    console.assert_healthy()


def test_a_baseline_with_gaps_is_not_green_and_can_be_retried(console, api):
    pulls = [with_card(api.pull(number, at=ago(days=3))) for number in (2, 3)]
    console.press("Sync")
    pulls[0].too_heavy = True
    week = Window(ago(days=7).date(), ago(days=1).date())
    link = url_of(queue_run(Repository.objects.get(), BaselinePlan(week)))
    run_due_jobs()

    said = console.text(link)
    assert "State Done, with gaps Cause Measured 1 pull request, and skipped 1" in said
    assert "Lost The skipped pull requests" in said
    assert "badge good" not in console.html(link)

    pulls[0].too_heavy = False

    assert "Done Outcome Measured 2" in console.text(url_of(console.press("Retry", link)))
    assert "Retry" not in console.text(link)
    console.assert_healthy()


def test_a_field_that_github_does_not_know(console, github):
    github.unknown_fields.add("isDraft")

    assert_retry_mends(console, github.unknown_fields.clear, "rejected a GraphQL", "“Test GitHub”")


@pytest.mark.parametrize("key", ["contents", "issues", "pull_requests"])
def test_a_missing_permission(console, api, key):
    del api.team.permissions[key]

    def mend():
        api.team.permissions[key] = "read"

    cause = f"lacks read access to {READ_PERMISSIONS[key]}"
    assert_retry_mends(console, mend, cause, "Add the permission")


@pytest.mark.parametrize("key", ["members", "metadata"])
def test_a_permission_that_the_team_page_asks_for(console, api, key):
    del api.team.permissions[key]
    console.press("Sync")
    assert f"lacks read access to {READ_PERMISSIONS[key]}. Add it" in console.text()

    api.team.permissions[key] = "read"
    console.press("Sync")

    console.assert_healthy()


def test_one_good_sync_clears_a_day_of_failures_of_every_kind(console, api):
    console.press("Sync")
    del api.team.permissions["issues"]
    for label in ["Sync", "Sweep"] * 6:
        console.press(label)
    assert "Health Failing" in console.text()

    api.team.permissions["issues"] = "read"
    console.press("Sync")

    console.assert_healthy()


@pytest.mark.parametrize(
    "limit",
    [
        lambda: primary_limit(900),
        lambda: primary_limit(900, 200),
        lambda: secondary_limit(900, 429),
        lambda: secondary_limit(),
    ],
)
def test_a_rate_limit_is_named_and_needs_nothing(console, github, limit):
    github.fail(limit(), "/graphql")

    job = console.press("Sync")

    assert "Rate limited" in console.text()
    said = console.text(url_of(job))
    assert "GitHub's rate limit lasts until" in said
    assert f"It goes on by itself at {job.due_at:%H:%M} UTC" in said
    assert "Retry" not in said
    run_due_jobs(skip_waits=True)
    console.assert_healthy()


@pytest.mark.parametrize(
    "fault",
    [
        {"spread_seconds": 4},
        {"most_at_once": 1, "time_out_seconds": 0.01},
        {"most_listed": 1},
        {"page_size": 1},
        {"latency": 0.01},
        {"hides_collaborators": True},
    ],
    ids=str,
)
def test_a_fault_that_the_client_rides_out_needs_nothing(console, api, github, fault):
    with_card(api.pull(2, at=ago(hours=5)))
    vars(github).update(fault)

    assert console.press("Sync").state == "done"
    console.assert_healthy()


def test_a_suspension_that_is_lifted(console, api):
    api.team.suspended = True

    job = console.press("Sync")

    assert "Have an owner unsuspend it on GitHub, then run “Sync”." in console.text()
    assert "State Skipped" in console.text(url_of(job))
    assert console.press("Sync").cause == "suspended"
    api.team.suspended = False
    console.press("Sync")
    console.assert_healthy()


def test_an_app_that_is_uninstalled_is_installed_again(console, api, github):
    console.press("Sync")
    github.teams.clear()

    said = console.text(url_of(console.press("Sync")))

    assert "State Skipped" in said
    assert "install the App again" in said
    assert "Retry" not in said
    assert "The App was uninstalled from acme" in console.text()

    api.team, console.team = github.team(2), 2
    console.client.post(f"{TEAMS}/enrol/", {"installation": 2})
    run_due_jobs()
    assert "Add the team's bot" in console.text()
    bot = f"{TEAMS}/2/bot/?name=lint"
    assert "Saving brings it back" in console.text(bot)
    console.client.post(bot, {"name": "lint", "login": "lint[bot]", "marker": CARD})
    run_due_jobs()

    console.assert_healthy()


def test_workers_that_are_not_running_are_left_to_an_operator(console):
    Heartbeat.objects.all().delete()
    Schedule.objects.all().delete()

    said = console.text()

    assert "Have an operator start the server" in said
    assert "Have an operator restart the server" in said


def test_repositories_that_are_selected(console, api):
    api.team.repository_selection = "all"
    console.press("Sync")
    assert "select only those in the pilot, then run “Sync”." in console.text()

    api.team.repository_selection = "selected"
    console.press("Sync")

    console.assert_healthy()


def test_a_repository_that_is_given_back(console, api, github):
    console.press("Sync")
    github.repositories.clear()
    console.press("Sync")
    assert "Give the App one on GitHub, then run “Sync”." in console.text()

    github.repositories[api.database_id] = api
    console.press("Sync")

    console.assert_healthy()


@pytest.mark.parametrize(
    ("files", "words"), [({}, "No policy in acme/api"), ({POLICY_PATH: "["}, "invalid in acme/api")]
)
def test_a_policy_file_that_is_committed(console, api, files, words):
    web = api.team.repository(11, "web")
    for repository, texts in ((api, files), (web, {POLICY_PATH: POLICY})):
        commit_to_base(repository, texts)
        land(with_card(repository.pull(2, at=ago(hours=5))), ["app.py"], ago(hours=4))
    console.press("Sync")
    console.press("Sync")
    assert words in console.text()

    commit_to_base(api, {POLICY_PATH: POLICY})
    console.press("Sync")

    console.assert_healthy()


def test_the_live_test_has_a_button_and_shows_its_report(console, github):
    console.press("Sync")
    github.fail(refusals.NOT_ACCESSIBLE, "/collaborators/")

    link = url_of(console.press("Test GitHub"))
    console.press("Sync")  # It asks for no role, and so must not clear the failure.

    assert re.search(r"FAIL role \d+ \d+ - GitHub denied access", console.text(link))
    assert "OK role" in console.text(url_of(console.press("Retry", link)))
    console.assert_healthy()


def test_a_sync_of_chosen_days_is_not_taken_over_by_a_plain_one(console, github):
    github.fail(refusals.IP_ALLOW_LIST)
    link = url_of(start_job("sync", rows.TEAM, {"since": "2020-01-01"}))
    run_due_jobs()
    console.press("Sync")

    assert "It is not tried again by itself." in console.text(link)
    assert console.press("Retry", link).arguments == {"since": "2020-01-01"}
    assert "taken over its work" in console.text(link)


def test_a_viewer_cannot_retry(api, viewer, coordinator, github):
    github.fail(Reply(503), times=inf)
    start_job("sync", rows.TEAM)
    [job] = run_due_jobs()

    assert "Retry" not in viewer.get(url_of(job)).text
    assert viewer.post(url_of(job, "retry")).status_code == 403
    assert coordinator.get(url_of(job, "retry")).status_code == 405
    assert Job.objects.count() == 1


def test_a_coordinator_cannot_retry_a_purge(coordinator):
    job = start_job("purge", None, {"installation": 1})
    Job.objects.update(state="failed", finished_at=F("created_at"))

    assert coordinator.post(url_of(job, "retry")).status_code == 403
