from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.allow_file import (
    MAX_BYTES,
    AllowFileEntry,
    parse_allow_list,
    resolved_entries,
    with_entries,
)
from pilots.lib.errors import InvalidFile, UsageError


def test_it_reads_each_form_as_people_save_it():
    text = "\ufeff# voters\r\n\r\n 12 \r\nAnn : 13  # lead\r@1234\nbob_acme"

    assert parse_allow_list(text, "list") == [
        AllowFileEntry(3, 12, ""),
        AllowFileEntry(4, 13, "Ann"),
        AllowFileEntry(5, None, "1234"),
        AllowFileEntry(6, None, "bob_acme"),
    ]


@pytest.mark.parametrize("line", ["ann:", "ann bob", "ann:0", f"ann:{2**63}", "-1", "a" * 40, "١٢"])
def test_a_bad_line_is_named_by_number_and_not_repeated(line):
    with pytest.raises(InvalidFile, match=r"^list: line 2: (expected|a user id must)") as raised:
        parse_allow_list(f"1\n{line}\n", "list")
    assert "ann" not in str(raised.value)


def test_a_login_alone_is_not_enough_to_count_votes():
    with pytest.raises(InvalidFile, match=r"line 2: .*graft pilot allow-list resolve"):
        resolved_entries(parse_allow_list("1\nann\n", "list"), "list")


def test_it_has_a_size_limit():
    with pytest.raises(UsageError, match="over the limit"):
        parse_allow_list("1\n" * MAX_BYTES, "list")


@given(st.text("ab1@:# \r\n\ufeff\x00") | st.text())
def test_any_text_is_read_or_refused_by_line(text):
    with suppress(InvalidFile):
        assert all(entry.user_id or entry.login for entry in parse_allow_list(text, "list"))


@given(
    st.lists(st.sampled_from(["ann", " @bob # bob", "@12", "12", "cy:3", "# ann", ""])),
    st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_rewriting_gives_each_login_its_id_and_keeps_the_rest(lines, ending):
    text = ending.join(lines)
    entries = parse_allow_list(text, "list")
    found = [entry._replace(user_id=7) for entry in entries if entry.user_id is None]
    rewritten = with_entries(text, found)

    assert parse_allow_list(rewritten, "list") == [
        entry._replace(user_id=entry.user_id or 7) for entry in entries
    ]
    assert [line.partition("#")[2] for line in rewritten.split(ending)] == [
        line.partition("#")[2] for line in text.split(ending)
    ]
