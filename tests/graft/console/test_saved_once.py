"""A form saves once, and never silently undoes what someone else saved."""

import re

import pytest

from gate.audit.models import Audit, Grade
from gate.models import Pilot
from graft.console.pages import url_of
from graft.models import Token, TokenScope
from graft.tokens import create_token
from incidents.models import Incident
from metrics.models import ReviewTimeRun, WorkingHours
from pilots.models import Bot, Installation, Job, ModelPrice
from tests.support import audits, review_times, rows

TOKENS = "/admin/graft/token/"
TEAM = "/admin/pilots/installation/1"


def hidden(page):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)"', page.text))


def test_a_resubmitted_token_form_makes_no_other_token(superuser):
    def fill():
        return hidden(superuser.get(f"{TOKENS}add/")) | {"name": "dashboard", "scope": "read"}

    sent = fill()
    assert 'id="secret"' in superuser.post(f"{TOKENS}add/", sent).text
    again = superuser.post(f"{TOKENS}add/", sent, follow=True).text
    assert ("has made this token already" in again, 'id="secret"' in again) == (True, False)
    assert Token.objects.count() == 1
    superuser.post(f"{TOKENS}add/", fill())
    assert Token.objects.count() == 2


@pytest.mark.parametrize(("state", "jobs"), [("queued", 1), ("running", 1), ("done", 2)])
def test_a_baseline_is_not_started_again_until_it_ends(coordinator, teams, github, state, jobs):
    run = {"repository": 10, "period": "baseline", "since": "2026-10-01", "until": "2026-11-01"}
    coordinator.post("/admin/metrics/reviewtimerun/add/", run)
    Job.objects.update(state=state)
    coordinator.post("/admin/metrics/reviewtimerun/add/", run)
    assert Job.objects.filter(kind="baseline").count() == jobs


def test_a_bot_a_job_an_audit_and_a_grade_that_are_sent_twice_make_one(coordinator):
    def twice(url, **fields):
        assert coordinator.post(url, fields).status_code == 302
        assert coordinator.post(url, fields, follow=True).status_code == 200

    audits.load_trial(8)
    twice(f"{TEAM}/bot/", name="lint")
    twice(url_of(Installation.objects.get(pk=1), "start"), kind="rollup")
    twice("/admin/gate/audit/draw/?installation=1&since=2026-11-01", name="autumn", size=2)
    twice(coordinator.post(f"/admin/grading/{Audit.objects.get().pk}/").url, grade="wrong")
    made = (Bot.objects.filter(name="lint"), Job.objects.filter(kind="rollup"), Grade.objects)
    assert [each.count() for each in made] == [1, 1, 1]


def test_a_removal_that_is_sent_twice_ends_on_a_page_that_says_so(coordinator, teams):
    rows.load(rows.bot("unused"), rows.bot("old", removed_at=rows.NOON), rows.incident(fix_pr=15))
    rows.load(*review_times.run("baseline", review_times.approved(30)))
    removals = {
        f"{TEAM}/bot/?name=unused": "bot",
        f"{TEAM}/bot/delete/?name=old": "bot",
        url_of(Incident.objects.get(), "remove"): "defect",
        url_of(ReviewTimeRun.objects.get(), "delete"): "run",
    }
    for url, noun in removals.items():
        pages = [coordinator.post(url, {"remove": "", "confirm": "old"}, follow=True) for _ in "12"]
        assert [page.status_code for page in pages] == [200, 200]
        assert [f"{noun} is no longer there" in page.text for page in pages] == [False, True]
        assert coordinator.get(url).status_code == 404


def test_the_token_pages_link_to_the_docs_and_a_purge_spells_api(superuser, teams):
    token, _ = create_token("bot", TokenScope.READ, Installation.objects.get(pk=1))
    for url in (TOKENS, f"{TOKENS}add/", url_of(token)):
        assert 'href="/api/v1/docs">API docs' in superuser.get(url).text
    assert "<dt>API tokens</dt>" in superuser.get(f"{TEAM}/delete/").text


def a_pilot():
    rows.load({"type": "pilot", "installation": 1, "name": "autumn", "since": "2026-11-01"})
    return url_of(Pilot.objects.get()), Pilot, "name", "theirs", "mine"


def a_price():
    price = ModelPrice.objects.create(model="large", input_usd=1, output_usd=2)
    return url_of(price), ModelPrice, "input_usd", 5, 6


def an_incident():
    rows.load(rows.incident(fix_pr=15))
    return url_of(Incident.objects.get(), "edit"), Incident, "severity", 1, 2


def working_hours():
    WorkingHours.objects.create(installation_id=1, time_zone="UTC")
    return f"{TEAM}/hours/", WorkingHours, "days", "Mon-Tue", "Mon-Wed"


def a_bot():
    Bot.objects.all().delete()
    rows.load(rows.bot(login="lint[bot]", marker="card", pending_markers=["wait", "soon"]))
    return f"{TEAM}/bot/?name=lint", Bot, "marker", "theirs", "mine"


@pytest.mark.parametrize("make", [a_pilot, a_price, an_incident, working_hours, a_bot])
@pytest.mark.parametrize("meanwhile", [False, True])
def test_a_save_asks_before_it_overwrites_another(coordinator, teams, make, meanwhile):
    url, model, field, theirs, mine = make()
    page = coordinator.get(url)
    form = page.context["adminform"].form if "adminform" in page.context else page.context["form"]
    sent = {shown.name: shown.value() or [] for shown in form} | {field: mine}
    if meanwhile:
        model.objects.update(**{field: theirs})
        page = coordinator.post(url, sent | hidden(page))
        assert "someone changed this after you opened it" in page.text
        assert getattr(model.objects.get(), field) == theirs
    for _ in ("click", "double click"):
        assert coordinator.post(url, sent | hidden(page)).status_code == 302
    assert getattr(model.objects.get(), field) == mine


def test_an_open_form_asks_before_it_brings_back_a_bot_that_was_removed(coordinator):
    audits.load_trial(1)
    url = f"{TEAM}/bot/?name=sharp"
    sent = hidden(coordinator.get(url)) | {"name": "sharp", "seat_usd": 30, "seats": 10}
    coordinator.post(url, {"remove": ""})

    page = coordinator.post(url, sent)
    assert "someone changed this after you opened it" in page.text
    assert Bot.objects.get(name="sharp").removed_at
    coordinator.post(url, sent | hidden(page))
    assert not Bot.objects.get(name="sharp").removed_at
