"""From an empty console to a running pilot, and on to the purge."""

from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib.admin.models import LogEntry

from graft.console.pages import url_of
from metrics.models import ReviewTimeRun, WorkingHours
from pilots.card_presets import PRESETS
from pilots.lib.window import midnight, today
from pilots.models import Bot, Installation, Job, Vote
from tests.support import live, pilot, review_times, rows
from tests.support.jobs import run_due_jobs

TEAMS = "/admin/pilots/installation/"
BOT = {
    "name": "review",
    "login": "review[bot]",
    "marker": "<!-- card -->",
    "pending_markers": "Working\r\n\r\n Busy ",
}
OCTOBER = {"repository": 10, "period": "baseline", "since": "2026-10-01", "until": "2026-11-01"}


def test_the_guide_ticks_itself_off(coordinator, github):
    def next_step():
        return coordinator.get("/admin/").context["guide"].next_step.key

    review_times.reviewed_pulls(github.team().repository(), 6)
    assert next_step() == "install"
    coordinator.post(f"{TEAMS}find/")
    assert next_step() == "enrol"
    assert "Enrol this team" in coordinator.get(f"{TEAMS}1/change/").text
    coordinator.post(f"{TEAMS}enrol/", {"installation": 1})
    run_due_jobs(skip_waits=True)
    assert next_step() == "bot"
    coordinator.post(f"{TEAMS}1/bot/", BOT)
    assert next_step() == "baseline"
    job_page = coordinator.post("/admin/metrics/reviewtimerun/add/", OCTOBER).url
    run_due_jobs(skip_waits=True)
    assert next_step() == "pilot"

    assert url_of(ReviewTimeRun.objects.get()) in coordinator.get(job_page).text
    assert Bot.objects.get().pending_markers == ["Working", "Busy"]
    assert LogEntry.objects.count() == 3


def test_naming_the_bot_reads_the_votes_that_the_first_sync_passed_over(coordinator, github):
    pull = github.team().repository().pull(at=live.ago(days=2))
    pull.comment(github.bot("review"), BOT["marker"], live.ago(days=2)).react(github.user("ann"))
    coordinator.post(f"{TEAMS}enrol/", {"installation": 1})
    run_due_jobs(skip_waits=True)
    assert not Vote.objects.exists()

    coordinator.post(f"{TEAMS}1/bot/", BOT)
    run_due_jobs(skip_waits=True)
    assert Vote.objects.get().user_login == "ann"


def test_the_guides_link_asks_github_for_read_access_only(viewer, settings):
    settings.GRAFT_PUBLIC_URL = "https://graft.example"
    settings.GITHUB_API_URL = "https://api.git.example"
    guide = viewer.get("/admin/").context["guide"]
    link = urlsplit(guide.registration_url)
    asked = parse_qs(link.query)

    assert (guide.next_step.key, link.netloc) == ("register", "git.example")
    assert {name for name, value in asked.items() if value in (["read"], ["write"])} == {
        "metadata",
        "pull_requests",
        "issues",
        "contents",
        "members",
    }
    assert "write" not in link.query
    assert asked["webhook_url"] == ["https://graft.example/webhooks/github"]


def test_without_credentials_github_work_is_refused_with_the_cause(coordinator, teams):
    assert "GITHUB_APP_ID" in coordinator.post(f"{TEAMS}find/", follow=True).text
    started = coordinator.post(f"{TEAMS}1/start/", {"kind": "sync"}, follow=True)
    assert [str(message) for message in started.context["messages"]] == [
        "The App’s credentials are not set."
    ]
    assert "GITHUB_APP_ID" in coordinator.post(f"{TEAMS}enrol/", {"installation": 9}).text
    assert not Job.objects.exists()


@pytest.mark.parametrize("kind", ["sync", "sweep", "reviewers", "rollup"])
def test_a_button_starts_a_job_whose_outcome_shows(coordinator, teams, github, kind):
    github.team().repository()
    waiting = coordinator.post(f"{TEAMS}1/start/", {"kind": kind}, follow=True)
    assert 'data-live="on"' in waiting.text

    job = run_due_jobs(skip_waits=True)[0]
    text = coordinator.get(f"{TEAMS}1/change/").text
    assert (job.kind, job.state) == (kind, "done")
    assert job.outcome in text
    assert 'data-live="on"' not in text


def test_a_remedy_names_the_button_in_place_of_the_command(coordinator, teams):
    text = coordinator.get(f"{TEAMS}1/change/").text
    assert "Run “Sync”" in text
    assert "Run “Roll up”" in text
    assert "--installation" not in text


def test_only_the_buttons_jobs_can_be_started(coordinator, teams):
    assert coordinator.post(f"{TEAMS}1/start/", {"kind": "purge"}).status_code == 400
    assert not Job.objects.exists()


def test_a_rollup_fills_the_charts(coordinator, teams):
    opened = midnight(today() - timedelta(20))
    rows.load(
        rows.change(1, opened_at=opened), rows.change(2, opened_at=opened, author_kind="agent")
    )
    assert "not rolled up yet" in coordinator.get(f"{TEAMS}1/change/").text

    coordinator.post(f"{TEAMS}1/start/", {"kind": "rollup"})
    run_due_jobs()
    text = coordinator.get(f"{TEAMS}1/change/").text
    assert "By agents 1, By others 1" in text
    assert "Cost in USD" not in text

    rows.load(rows.spend(1, spent_at=opened, cost_usd="0.004"))
    coordinator.post(f"{TEAMS}1/start/", {"kind": "rollup"})
    run_due_jobs()
    assert "Priced calls $0.00400" in coordinator.get(f"{TEAMS}1/change/").text


def test_a_preset_fills_the_form_and_a_bot_can_be_let_go(coordinator, teams):
    text = coordinator.get(f"{TEAMS}1/bot/?preset=coderabbit").text
    assert "\n".join(PRESETS["coderabbit"].unavailable_markers) in text

    too_many = coordinator.post(f"{TEAMS}1/bot/", BOT | {"pending_markers": "x\n" * 21})
    assert "at most 20 lines" in too_many.text
    coordinator.post(f"{TEAMS}1/bot/", BOT)
    assert "review[bot]" in coordinator.get(f"{TEAMS}1/change/").text
    coordinator.post(f"{TEAMS}1/bot/?name=review", {"remove": ""})
    assert not Bot.objects.filter(name="review").exists()


def test_working_hours_are_checked_set_and_cleared(coordinator, teams):
    rows.load(*review_times.run("baseline"))
    hours = {"days": "sun-thu", "hours": "9-17", "time_zone": "asia/dubai"}
    wrong = coordinator.post(f"{TEAMS}1/hours/", hours | {"time_zone": "Mars"})
    assert "is not a time zone" in wrong.text

    done = coordinator.post(f"{TEAMS}1/hours/", hours, follow=True)
    assert "Mon-Thu,Sun 09:00-17:00 Asia/Dubai" in done.text
    assert "Taken under other hours: 1 run" in done.text
    coordinator.post(f"{TEAMS}1/hours/", {"clear": ""})
    assert not WorkingHours.objects.exists()


def test_a_purge_takes_the_typed_name_and_ends_in_a_receipt(superuser):
    pilot.load_pilot(10)
    url = f"{TEAMS}1/delete/"
    assert "<dt>Votes</dt><dd>5</dd>" in superuser.get(url).text
    assert "tick this box" in superuser.post(url, {"confirm": "acme"}).text
    assert "refused" in superuser.post(url, {"confirm": "globex", "even_if_active": "on"}).text
    assert Installation.objects.enrolled().count() == 2

    job_page = superuser.post(url, {"confirm": "acme", "even_if_active": "on"}).url
    run_due_jobs()
    receipt = superuser.get(job_page).text
    assert "<dt>Votes</dt><dd>5</dd>" in receipt
    assert "acme" not in receipt
    assert Vote.objects.count() == 5
    assert LogEntry.objects.get().change_message == "Started the purge of installation 1."
