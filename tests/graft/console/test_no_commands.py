"""A coordinator has no shell, so no page tells them to run a command."""

import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from graft.console.buttons import without_commands
from pilots.lib.window import Window
from tests.support import console, pilot

WINDOW = Window(pilot.SINCE, pilot.UNTIL)


def test_a_command_on_a_page_is_only_ever_for_an_operator(coordinator):
    pilot.load_pilot(4, 1)
    console.furnish(WINDOW)
    pages = console.lists() | console.reports(WINDOW) | console.other_pages(WINDOW)

    told = []
    for name, url in pages.items():
        if (page := coordinator.get(url))["Content-Type"].startswith("text/html"):
            for sentence in re.split(r"\. |\n", unescape(strip_tags(page.text))):
                if re.search(r"graft [a-z]", sentence) and "operator" not in sentence:
                    told.append((name, sentence.strip()))

    assert told == []


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Run `graft pilot sync --installation 1`.", "Run “Sync” on the team’s page."),
        ("Run `graft pilot sync-reviewers`.", "Run “Reviewers” on the team’s page."),
        ("No. `graft policy check FILE` checks one.", "No. An operator checks one."),
        ("No `graft.yaml` applied.", "No `graft.yaml` applied."),
    ],
)
def test_a_command_becomes_its_button(text, shown):
    assert without_commands(text) == shown
