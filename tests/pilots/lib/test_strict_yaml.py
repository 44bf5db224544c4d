from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict

from pilots.lib.errors import InvalidFile
from pilots.lib.strict_yaml import parse_yaml


class Note(BaseModel):
    model_config = ConfigDict(extra="forbid")

    title: str | None = None
    count: int = 0
    tags: list[str] = []


def problem(text):
    with pytest.raises(InvalidFile) as caught:
        parse_yaml(text, Note, "note.yaml")
    return str(caught.value)


@pytest.mark.parametrize("typed", ["no", "1.10", "2026-11-01", "0x10"])
def test_text_stays_as_it_was_typed(typed):
    assert parse_yaml(f"title: {typed}", Note, "note.yaml").title == typed


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "---\ntitle:\n...\n---\n"])
def test_an_empty_document_has_the_defaults(text):
    assert parse_yaml(text, Note, "note.yaml") == Note()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("count: 1\ntitel: x", "line 2: unknown key titel"),
        ("count: 1\n\ncount: 2", "line 3: repeated key count"),
        ("title: &a x\ntags: [*a]", "line 2: aliases are not allowed"),
        ("title: !!python/name:os.system x", "line 1: tags are not allowed"),
        ("count: 1\n---\ncount: 2", "line 2: only one document is allowed"),
        ("title: x\ncount: many", "line 2: count must be a valid integer"),
        ("title: x\n\ttags: []", "line 2: not YAML"),
        ("title: x\ntags: \x00", "line 2: not YAML"),
        ("? [a]\n: b", "line 1: a key must be plain text"),
        ("tags: " + "[" * 500, "line 1: nested deeper than 20 levels"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, expected):
    assert problem(text).startswith(f"note.yaml: {expected}")


PIECES = ["title", "tags", ": ", "- ", "\n", "  ", "[", "]", "{", "}", "&a", "*a", "!", '"', "\\U"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map("".join))
def test_any_text_is_read_or_refused(text):
    with suppress(InvalidFile):
        assert isinstance(parse_yaml(text, Note, "note.yaml"), Note)
