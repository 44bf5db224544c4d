"""The manual keeps up with the code."""

import re
import shlex

import pytest
from django.core.management import get_commands, load_command_class

from graft.cli import join_command
from pilots.lib.command import PREFIX, spell_command
from pilots.records.base import record_types
from tests.support.processes import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text(name):
    return (ROOT / name).read_text()


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), path


@each_page
def test_the_commands_shown_parse(page):
    shown = re.findall(r"^ *(?:\$ )?graft ([^|<>#\n]+)", page.read_text().replace("\\\n", ""), re.M)
    for line in shown:
        name, *arguments = join_command(shlex.split(line), get_commands())
        assert name in get_commands(), line
        load_command_class(get_commands()[name], name).create_parser("graft", name).parse_args(
            arguments
        )


def test_the_readme_lists_every_page():
    assert [
        page for page in PAGES[2:] if str(page.relative_to(ROOT)) not in text("README.md")
    ] == []


def test_every_command_is_listed():
    ours = [spell_command(name) for name in get_commands() if name.startswith(PREFIX)]
    assert [name for name in ours if f"`graft {name}`" not in text("docs/commands.md")] == []


@pytest.mark.parametrize("page", ["docs/settings.md", ".env.example"])
def test_every_setting_is_listed(page):
    read = re.findall(r'_env\.\w+\(\s*"(\w+)"', text("graft/settings.py"))
    assert "DATABASE_URL" in read
    assert [name for name in read if name not in text(page)] == []


def test_every_key_of_every_record_is_listed():
    tables = text("docs/records.md")
    for name, kind in record_types().items():
        [row] = re.findall(rf"^\| `{name}` \|.*", tables, re.MULTILINE)
        row = row.replace("**PR**", "`repository`, `number`")
        assert [key for key in kind.model_fields if f"`{key}`" not in f"`type`{row}"] == [], name
