"""The pages that draw, grade and report an audit."""

import logging
import threading
from datetime import timedelta

import pytest
from django.apps import apps

from gate.audit.grading import take_next
from gate.audit.models import Audit, Grade
from gate.audit.report import report_audit
from graft.console.pages import url_of
from pilots.lib.window import Window
from pilots.models import Bot, Finding, Installation
from tests.support import audits, console, pilot
from tests.support.github.protocol import Reply
from tests.support.github.server import primary_limit

SCOPE = f"?installation=1&since={pilot.SINCE}&until={pilot.UNTIL}"
SECRET = "the private words"


@pytest.fixture
def grader(db):
    return console.client_of("grader")


@pytest.fixture
def threads(db, github):
    comments = [("zebra", n % 2 == 0, f"Zebra says: {SECRET} {n}") for n in range(3)]
    return audits.load_from_github(github, comments)


def start(client, audit=None):
    return client.post(f"/admin/grading/{(audit or audits.draw()).pk}/", follow=True)


def answer(client, page, **data):
    return client.post(page.request["PATH_INFO"], data, follow=True)


def test_a_coordinator_sees_the_margins_and_draws(coordinator, viewer):
    audits.load_trial()
    url = f"/admin/gate/audit/draw/{SCOPE}"
    assert "Start an audit" in coordinator.get(f"/admin/compare/{SCOPE}").text
    assert all(text in coordinator.get(url).text for text in ("±", "Graded whole"))
    assert viewer.post(url, {"name": "autumn", "size": 5}).status_code == 403
    assert "less than or equal to 1000" in coordinator.post(url, {"name": "a", "size": 1001}).text

    drawn = coordinator.post(url, {"name": "autumn", "size": 5}, follow=True)
    assert "0 of 10 drawn findings done" in drawn.text
    assert "exists already" in coordinator.post(url, {"name": "Autumn", "size": 5}).text
    audit = Audit.objects.get()
    assert viewer.get(f"/admin/gate/audit/{audit.pk}/audit.json").json()["size"] == 5
    assert viewer.post(f"/admin/grading/{audit.pk}/").status_code == 403


def test_not_even_a_superuser_deletes_an_audit(superuser):
    audits.load_trial()
    assert superuser.post(url_of(audits.draw(), "delete"), {"post": "yes"}).status_code == 403


def test_a_grader_can_open_nothing_else(grader):
    window = Window(pilot.SINCE, pilot.UNTIL)
    pilot.load_pilot(4, 1)
    console.furnish(window)
    pages = console.lists() | console.reports(window) | console.other_pages(window)
    pages["Audit's JSON"] = f"/admin/gate/audit/{Audit.objects.get().pk}/audit.json"

    opened = {name for name, url in pages.items() if grader.get(url).status_code != 403}
    assert opened == {"Home", "Grading", "Own password"}
    assert "Give second opinions" in grader.get("/admin/").text


def test_the_text_is_shown_blind_and_kept_nowhere(grader, threads, github, caplog):
    caplog.set_level(logging.DEBUG)
    page = start(grader)

    assert f"[bot] says: {SECRET}" in page.text
    assert not any(word in page.text.lower() for word in ("zebra", "acted", "discussion_r"))
    assert "no-store" in page["Cache-Control"]
    answer(grader, page, grade="wrong")
    stored = [list(model.objects.values()) for model in apps.get_models()]
    assert SECRET not in f"{stored} {caplog.text} {dict(grader.session)}"
    assert github.writes == []


def test_going_back_changes_a_grade_and_keeps_the_place(grader, threads):
    first = start(grader)
    second = answer(grader, first, grade="wrong")
    assert grader.get(second.context["earlier"]).context["own"] == "wrong"

    assert answer(grader, first, grade="trivial").context["item"] == second.context["item"]
    assert answer(grader, first).context["item"] == second.context["item"]
    assert Grade.objects.get().grade == "trivial"


def test_a_grader_cannot_choose_a_finding(grader, threads):
    audit = audits.draw()
    take_next(audit, "someone")
    for position in (1, 3, 10**30):
        assert grader.get(f"/admin/grading/{audit.pk}/{position}/").url == "/admin/grading/"
        grader.post(f"/admin/grading/{audit.pk}/{position}/", {"grade": "wrong"})
    assert not Grade.objects.exists()


def test_a_deleted_comment_is_left_out(grader, threads):
    for thread in threads:
        thread.comments.clear()
    page = start(grader)
    assert "deleted from GitHub" in page.text
    for _ in threads:
        page = answer(grader, page, **{"pass": "gone"})

    assert "This audit is finished" in page.text
    assert report_audit(Audit.objects.get()).bots[0].gone == 3


@pytest.mark.parametrize(
    ("reply", "said"),
    [(Reply(503), "GitHub is not answering"), (primary_limit(900), "rate limit lasts until")],
)
def test_the_page_says_when_github_is_down_and_moves_on(grader, threads, github, reply, said):
    github.fail(reply, times=100)
    page = start(grader)
    assert said in page.text
    assert 'name="grade"' not in page.text

    github.faults.clear()
    assert SECRET in answer(grader, page, **{"pass": "unavailable"}).text


def test_the_page_does_not_wait_for_a_silent_github(grader, threads, github, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr("pilots.github.limits.PAGE_WAIT", timedelta(seconds=0.1))
    monkeypatch.setattr(github, "answer", lambda request: released.wait(60) and Reply(404))
    try:
        assert "GitHub is not answering" in start(grader).text
    finally:
        released.set()


def test_a_hidden_repository_does_not_make_its_comments_gone(grader, threads, github):
    github.repositories.clear()
    assert "can no longer see the repository" in start(grader).text


def test_an_imported_finding_links_out(grader, threads, github):
    Finding.objects.update(watched=False)
    page = start(grader)
    item = page.context["item"]

    assert f"/acme/api/pull/{item.change.number}#discussion_r{item.key}" in page.text
    assert ('name="grade"' in page.text, github.requests) == (True, [])


def test_a_made_up_finding_is_graded_offline(grader, threads, github):
    Installation.objects.update(made_up=True)
    text = start(grader).context["text"]
    assert (bool(text.diff and text.comment), github.requests) == (True, [])


@pytest.mark.parametrize("key", ["monthly_usd", "seat_usd", "seats", "review_usd"])
def test_a_price_goes_in_by_the_form_unless_negative(coordinator, teams, key):
    url, plan = "/admin/pilots/installation/1/bot/", {"name": "lint", "seat_usd": 1, "seats": 1}
    assert "greater than or equal to 0" in coordinator.post(url, plan | {key: -7}).text
    coordinator.post(url, plan | {key: 7})
    assert getattr(Bot.objects.get(), key) == 7
