"""The release's database migrates, and opens whole."""

import json
import re
from collections import defaultdict
from html import unescape

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import connection
from django.db.models import F
from django.test import Client
from django.utils.module_loading import import_string
from django_q.models import OrmQ, Schedule
from django_q.signing import SignedPackage

from gate.models import SavedReport
from gate.saved.details import SaveDetails
from graft.console.pages import url_of
from incidents.replay.models import ReplayRun
from pilots.jobs.kinds import job_kinds
from pilots.models import Bot, Card, Installation, Job, Vote
from tests.support import console
from tests.support.api import undone
from tests.support.released import as_released, released_database, released_json, released_text

TOKEN = "graft_" + "0" * 64
SAVED = {1: "pass", 2: "insufficient", 3: "trimmed"}
ABOUT_THE_VERDICT = ("verdict", "decidedBy", "reasons", "warnings", "forecast")


def row_counts():
    with connection.cursor() as cursor:
        counts = {}
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT count(*) FROM {table}")
            counts[table] = cursor.fetchone()[0]
    return counts


@pytest.fixture(scope="module")
def rows_before(django_db_blocker, tmp_path_factory):
    with django_db_blocker.unblock(), released_database(tmp_path_factory.mktemp("released")):
        counts = row_counts()
        call_command("migrate", verbosity=0)
        yield counts


@pytest.fixture(autouse=True)
def _changes_undone(rows_before):
    with undone():
        yield


@pytest.fixture
def ann():
    client = Client()
    client.force_login(
        User.objects.get(username="ann"), "django.contrib.auth.backends.ModelBackend"
    )
    return client


@pytest.fixture
def dashboard():
    return Client(headers={"Authorization": f"Bearer {TOKEN}"})


def test_no_table_loses_a_row(rows_before):
    after = row_counts()
    assert rows_before["pilots_vote"] == 166
    assert {table for table, n in rows_before.items() if after.get(table, n) < n} == set()


def test_every_row_loads():
    for model in apps.get_models():
        assert all(str(row) for row in model._default_manager.all())


def test_a_new_report_has_the_same_figures(graft):
    report = graft(
        "graft_gate_report", "--pilot", "autumn", "--until", "2026-11-29", "--json"
    ).json()
    released = released_json("report-pass.json")
    # Two of the three teams have no policy, and the release counted them against the target.
    released["policy"]["meetsTarget"] = True
    figures = {key: value for key, value in released.items() if key not in ABOUT_THE_VERDICT}
    assert as_released(report, figures) == figures
    assert (report["verdict"], report["accuracy"]["up"], report["accuracy"]["down"]) == (
        "PASS",
        159,
        5,
    )


def test_an_export_has_every_released_record(graft):
    def by_type(text):
        records = defaultdict(list)
        for record in map(json.loads, text.splitlines()):
            records[record["type"]].append(record)
        return records

    today = by_type(graft("graft_export", *(f"--installation={n}" for n in (1, 2, 3))).out)
    today["card_source"] = [bot | {"type": "card_source"} for bot in today["bot"]]
    for kind, released in by_type(released_text("export.jsonl")).items():
        assert all(any(old.items() <= new.items() for new in today[kind]) for old in released), kind


@pytest.mark.parametrize(("pk", "name"), SAVED.items())
def test_a_saved_report_opens_as_it_was_saved(ann, dashboard, pk, name):
    released = released_json(f"report-{name}.json")
    for download in (
        ann.get(f"/admin/gate/savedreport/{pk}/report.json"),
        dashboard.get(f"/api/v1/gate/saved-reports/{pk}"),
    ):
        assert as_released(download.json(), released) == released
    assert f"Made up: {name}" in ann.get(url_of(SavedReport.objects.get(pk=pk))).text


def test_the_recorded_replay_opens(ann):
    run = ReplayRun.objects.get()
    assert (run.label, run.matched, run.total, run.results.count()) == ("Made up", 5, 5, 5)
    assert "bookings-fail" in ann.get(url_of(run)).text


def test_every_list_and_team_page_opens():
    superuser = console.client_of("superuser")
    for url in ["/admin/", *console.lists().values(), *map(url_of, Installation.objects.all())]:
        assert superuser.get(url, follow=True).status_code == 200, url


def test_a_password_still_signs_in():
    assert User.objects.get(username="ann").check_password("made-up-password")


def test_queued_work_and_schedules_name_code_that_exists():
    queued = set(Job.objects.filter(state="queued").values_list("kind", flat=True))
    assert {"read", "rollup", "sweep", "sync"} <= queued <= job_kinds().keys()
    functions = {SignedPackage.loads(message.payload)["func"] for message in OrmQ.objects.all()}
    functions |= set(Schedule.objects.values_list("func", flat=True))
    assert len(functions) >= 2
    assert all(callable(import_string(name)) for name in functions)
    assert {schedule.name for schedule in Schedule.objects.all()} <= job_kinds().keys()


@pytest.mark.parametrize(("pk", "name"), SAVED.items())
def test_a_saved_report_keeps_the_words_of_the_release(ann, pk, name):
    markdown = released_text(f"report-{name}.md")
    with_details = SaveDetails.of(SavedReport.objects.get(pk=pk)).on_markdown(markdown)
    assert ann.get(f"/admin/gate/savedreport/{pk}/report.md").text == with_details, (
        "the release stored no Markdown, so use new words only where a report has a new key"
    )
    verdict = markdown.partition("\n## ")[0]
    page = re.sub(r"</?code>", "`", unescape(ann.get(url_of(SavedReport.objects.get(pk=pk))).text))
    sentences = re.findall(r"(?m)^- (?!.*the gate needs \d+\.$)(.+)", verdict)
    assert len(sentences) >= 2
    assert [sentence for sentence in sentences if sentence not in page] == []


def test_card_sources_and_reported_cards_become_bots():
    assert sorted(Bot.objects.values_list("installation", "name", "login")) == [
        (1, "coderabbit", "coderabbitai[bot]"),
        (2, "coderabbit", "globex-review[bot]"),
        (3, "unnamed", ""),
    ]
    assert not Card.objects.exclude(bot__installation=F("change__repository__installation"))


def test_button_votes_count_as_reported_only_in_a_team_that_had_an_ingest_token():
    marks = Vote.objects.values_list("card__change__repository__installation", "source", "reported")
    assert {(team, source) for team, source, reported in marks if reported} == {(3, "button")}
    assert (3, "button", False) not in marks
