"""Two people edit one allow-list, and its history says who was added and removed."""

import pytest

from gate.allow_lists import allow_list_text, save_allow_list
from gate.models import AllowList, AllowListChange
from graft.console.pages import url_of
from pilots.models import Installation
from tests.support.api import Caller


@pytest.fixture
def leads(teams):
    return save_allow_list("leads", list(Installation.objects.all()), {7: "ann", 8: "bob"})


def fields(page):
    values = {field.name: field.value() or "" for field in page.context["form"]}
    return values | {"teams": [1, 2]}


def test_the_second_save_keeps_the_first_ones_changes(leads, coordinator, superuser):
    url = url_of(leads, "edit")
    first, second = fields(coordinator.get(url)), fields(superuser.get(url))
    coordinator.post(url, first | {"name": "seniors", "people": "ann:7\ncy:9"})

    question = superuser.post(url, second | {"people": "ann:7\nbob:8\ndi:10"})
    assert "Added: cy:9. Removed: bob:8." in question.text
    assert allow_list_text(leads) == "ann:7\ncy:9\n"
    superuser.post(url, fields(question))
    assert allow_list_text(leads) == "ann:7\ndi:10\ncy:9\n"
    assert AllowList.objects.get().name == "seniors"


def test_a_double_click_asks_nothing_and_is_one_change(leads, coordinator):
    url = url_of(leads, "edit")
    sent = fields(coordinator.get(url)) | {"people": "ann:7\ncy:9"}
    assert [coordinator.post(url, sent).status_code for _ in range(2)] == [302, 302]
    assert leads.changes.filter(changed_by="coordinator", installation=1).count() == 1


def test_the_history_says_who_added_and_removed_whom(leads, coordinator, graft, tmp_path):
    url = url_of(leads, "edit")
    coordinator.post(url, fields(coordinator.get(url)) | {"people": "ann:7\ncy:9"})
    Caller("write").send("PUT", "/allow-lists/leads", {"installation": [1], "text": "ann:7"})
    (tmp_path / "list.txt").write_text("ann:7\n11\n")
    store = ("graft_pilot_allow_list_store", "--name", "leads", "--installation", 1)
    graft(*store, tmp_path / "list.txt")

    changes = leads.changes.filter(installation=1)[:3]
    assert [(row.changed_by.split()[0], row.added, row.removed) for row in changes] == [
        ("command", ["11"], []),
        ("API", [], ["cy:9"]),
        ("coordinator", ["cy:9"], ["bob:8"]),
    ]
    history = coordinator.get(url_of(leads, "history")).text
    assert all(text in history for text in ("cy:9", "bob:8", "command line"))


def test_a_purge_takes_its_teams_part_of_the_history(leads, graft):
    graft("graft_pilot_purge", "--installation", 1, "--confirm", "acme", "--even-if-active")
    assert list(AllowListChange.objects.values_list("installation", flat=True)) == [2]
