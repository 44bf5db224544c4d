import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from gate.allow_lists import save_allow_list
from gate.models import AllowList, AllowListEntry, Pilot
from graft.console.pages import url_of
from pilots.allow_file import MAX_BYTES
from pilots.models import Installation


@pytest.fixture
def add(coordinator, teams):
    usual = {"name": "leads", "teams": [1, 2]}
    return lambda **sent: coordinator.post("/admin/gate/allowlist/add/", usual | sent)


def entries():
    return set(AllowListEntry.objects.values_list("installation", "user_id"))


def test_a_pasted_list_downloads_as_a_file_that_commands_take(add, coordinator):
    add(people="ann:7  # lead\r\n\r\n8\r\n")
    assert entries() == {(1, 7), (1, 8), (2, 7), (2, 8)}
    assert coordinator.get(url_of(AllowList.objects.get(), "download")).text == "ann:7\n8\n"


def test_an_upload_takes_the_place_of_the_text(add):
    add(people="5", teams=[1], file=SimpleUploadedFile("leads.txt", b"\xef\xbb\xbfann:7\r\n"))
    assert entries() == {(1, 7)}


@pytest.mark.parametrize(
    ("content", "errors"),
    [
        (b"7\nnot a login\n0\n", ["Line 2: expected a user id", "Line 3: a user id must be"]),
        (b"7\nann\n", ["Line 2: a login needs its user id"]),
        (b"7\n\xff\n", ["line 2: not UTF-8"]),
        (b"# nobody\n", ["would name nobody"]),
        (b"!\n" * 30, ["Line 20:", "And 10 more"]),
        (b"#" * (MAX_BYTES + 1), ["over the limit of 1,024 KiB"]),
    ],
    ids=range(6),
)
def test_mistakes_are_named_by_line_and_nothing_is_stored(add, content, errors):
    text = add(file=SimpleUploadedFile("leads.txt", content)).text
    assert [error for error in errors if error not in text] == []
    assert not AllowList.objects.exists()


def test_logins_are_looked_up_for_the_user_to_check(add, github):
    github.team()
    github.user("ann", 7)
    assert "\nann:7 # lead\n8</textarea>" in add(people="ann # lead\n8", look_up="").text
    assert "line 2: GitHub has no such login" in add(people="ann\nbob", look_up="").text
    assert "at most 100 logins" in add(people="ann\n" * 101, look_up="").text
    assert not AllowList.objects.exists()


def test_a_taken_name_does_not_overwrite_its_list(add):
    add(people="7")
    assert "has this name already" in add(name="LEADS", people="8").text
    assert entries() == {(1, 7), (2, 7)}


def test_one_teams_part_is_edited_alone(add, coordinator):
    add(people="7")
    whole = url_of(AllowList.objects.get(), "edit")
    assert "list different people" not in coordinator.get(whole).text
    save_allow_list("leads", [Installation.objects.get(pk=2)], {9: "bob"})
    assert "list different people" in coordinator.get(whole).text
    url = f"{whole}?team=2"
    assert coordinator.get(url).context["form"]["people"].value() == "bob:9\n"

    coordinator.post(url, {"name": "renamed", "teams": [2], "people": "8"})
    assert entries() == {(1, 7), (2, 8)}
    assert AllowList.objects.get().name == "renamed"


def test_a_removal_from_one_teams_part_is_not_undone_unseen(add, coordinator):
    add(people="7\n8")
    url = url_of(AllowList.objects.get(), "edit")
    shown = coordinator.get(url).context["form"]["shown"].value()
    save_allow_list("leads", [Installation.objects.get(pk=2)], {7: ""})

    sent = {"name": "leads", "teams": [1, 2], "people": "7\n8\n9", "shown": shown}
    assert "Removed: 8." in coordinator.post(url, sent).text
    assert entries() == {(1, 7), (1, 8), (2, 7)}


def test_a_list_is_deleted_only_once_no_pilot_uses_it(add, coordinator):
    add(people="7")
    url = url_of(AllowList.objects.get(), "delete")
    Pilot.objects.create(name="autumn", since="2026-11-01", allow_list=AllowList.objects.get())
    assert "used by the pilot autumn" in coordinator.post(url, {"post": "yes"}).text

    Pilot.objects.update(allow_list=None)
    coordinator.post(url, {"post": "yes"})
    assert not AllowList.objects.exists()
