"""What holds for every page."""

import re

from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from graft.console.admin import site
from graft.demo.fill import fill_pilot
from pilots.lib.window import Window
from pilots.models import Installation, Repository, Vote
from tests.support import console, pilot, rows

WINDOW = Window(pilot.SINCE, pilot.UNTIL)
MOST_QUERIES_FOR_A_LIST = 8


def every_page():
    return console.lists() | console.reports(WINDOW) | console.other_pages(WINDOW)


def queries_of(client, pages):
    counts = {}
    for name, url in pages.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200, name
        counts[name] = len(queries)
    return counts


def test_every_model_is_registered():
    ours = ("graft", "gate", "metrics", "incidents", "replay", "pilots")
    models = [model for app in ours for model in apps.get_app_config(app).get_models()]
    assert [model for model in models if not site.is_registered(model)] == []


def test_more_rows_take_no_more_queries(superuser):
    pilot.load_pilot(4, 1)
    rows.load(rows.change(99))
    console.furnish(WINDOW, range(2))
    few = queries_of(superuser, every_page())

    pilot.load_pilot(30, 3)
    rows.load(*(rows.change(number) for number in range(100, 103)))
    rows.load(*(rows.repository(pk, 1, f"acme/more{pk}") for pk in range(11, 14)))
    console.furnish(WINDOW, range(2, 5))
    many = queries_of(superuser, every_page())

    del many["team: delete"]  # The purge's dry run rewrites each saved report, and undoes it.
    assert {name: (few[name], n) for name, n in many.items() if n > few[name]} == {}
    assert max(many[name] for name in console.lists()) <= MOST_QUERIES_FOR_A_LIST


def test_an_empty_console_says_so_on_each_list(superuser):
    for name, url in console.lists().items():
        assert ('class="card empty"' in superuser.get(url).text) == (name != "List of users"), name
    assert "Choose the teams" in superuser.get("/admin/gate/").text


def test_the_demo_is_marked_as_made_up(viewer):
    fill_pilot()
    for url in ("/admin/", "/admin/gate/", "/admin/pilots/installation/"):
        assert re.search("made.up", viewer.get(url, follow=True).text, re.IGNORECASE), url
    assert "github.com" not in viewer.get("/admin/gate/votes/?pilot=demo").text


def test_no_form_loads_a_table_into_a_select(superuser, teams):
    for path in ["gate", *(f"{model}/add" for model in console.ADDABLE)]:
        assert "acme" not in superuser.get(f"/admin/{path}/").text, path


def test_the_search_offers_only_enrolled_teams(viewer, teams):
    Installation.objects.create(pk=3, account="acme-stranger")
    asked = {"app_label": "gate", "model_name": "pilot", "field_name": "teams", "term": "acme\0"}
    assert viewer.get("/admin/autocomplete/", asked).json()["results"] == [
        {"id": "1", "text": "acme"}
    ]


def test_a_price_is_listed_as_it_was_typed(coordinator):
    price = {"model": "large", "input_usd": "1.875", "output_usd": "15"}
    text = coordinator.post("/admin/pilots/modelprice/add/", price, follow=True).text
    assert re.findall(r">(\$[\d.]+)<", text) == ["$1.875", "$15.00"]


def test_outside_names_stay_text(superuser):
    pilot.load_pilot(6, 1)
    Installation.objects.update(account="<i>`<i>`")
    Repository.objects.update(full_name="<i>/{0}")
    Vote.objects.update(user_login="<i>")
    console.furnish(WINDOW)
    for name, url in every_page().items():
        response = superuser.get(url)
        assert "html" not in response["Content-Type"] or "<i>" not in response.text, name


def test_labels_spell_abbreviations_in_capitals(superuser):
    pilot.load_pilot(4, 1)
    console.furnish(WINDOW)
    wrong = re.compile(r"\b(?:Api|Github|Ip|Json|Prs?|Sha|Url|Usd|usd|github|prs?|sha)\b(?![.:])")
    pages = {name: superuser.get(url) for name, url in every_page().items()}
    html = {name: page.text for name, page in pages.items() if "html" in page["Content-Type"]}
    found = {
        name: wrong.findall(strip_tags(text.replace("<", " <"))) for name, text in html.items()
    }
    assert {name: words for name, words in found.items() if words} == {}


def test_a_mistyped_address_is_no_server_error(superuser, teams):
    huge = "9" * 30
    for path in (
        f"pilots/installation/{huge}/change/",
        "pilots/installation/x/hours/",
        "incidents/incident/7/link/",
        "incidents/incident/?severity=high&team=x",
        "incidents/incident/export/?colour=red",
        "pilots/vote/?p=99",
        "pilots/job/?kind=%00",
        f"gate/?installation={huge}&since=2026-11-01&allow_list={huge}",
        "gate/?pilot=%00",
        "gate/votes/?installation=1&since=2026-11-01&week=soon",
        "gate/votes/?installation=1&since=2026-11-01&until=2026-12-01&page=x",
        "gate/report.md?since=0001-01-01",
        "replay/replayrun/compare/?run=x",
        f"metrics/reviewtimerun/add/?repository={huge}",
    ):
        assert superuser.get(f"/admin/{path}", follow=True).status_code in (200, 404), path
