import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay import pack as packs
from incidents.replay.pack import open_pack, parse_revision
from pilots.lib.errors import UsageError
from tests.support.replay import NAME, add_incident, write


def test_dot_folders_and_top_files_are_skipped(pack):
    write(pack, {"README.md": "ours", ".pilot/old/pilot.md": "old"})
    add_incident(pack, "1-earlier")
    assert [incident.name for incident in open_pack(pack).incidents] == ["1-earlier", NAME]


def test_one_incident_is_not_taken_for_a_pack(pack):
    with pytest.raises(UsageError, match="is one incident"):
        open_pack(pack / NAME)


def test_a_pack_has_a_limit(pack, monkeypatch):
    monkeypatch.setattr(packs, "MAX_INCIDENTS", 1)
    add_incident(pack, "second")
    with pytest.raises(UsageError, match="over the limit"):
        open_pack(pack)


def test_a_revision_file_saved_on_windows_is_read(pack):
    write(pack / NAME, {"revision": b"\xef\xbb\xbf\r\n  release/1.2+b_3-x \r\n\r\n"})
    assert open_pack(pack).incidents[0].read_revision() == "release/1.2+b_3-x"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("\n", "exactly one non-empty line"),
        ("v1\nv2", "exactly one non-empty line"),
        ("a" * 201, "at most 200"),
        ("--all", "start with a letter or digit"),
        ("HEAD~1", "hold only"),
        ("v1 # live", "hold only"),
        ("vé", "hold only"),
        ("v1..v2", "must not contain .."),
    ],
)
def test_a_revision_outside_the_rule_is_refused(text, fault):
    with pytest.raises(UsageError, match=f"^revision: .*{re.escape(fault)}"):
        parse_revision(text)


@given(st.from_regex(r"[A-Za-z0-9][A-Za-z0-9_/+-]{0,199}", fullmatch=True))
def test_every_revision_within_the_rule_is_kept(revision):
    assert parse_revision(f"{revision}\n") == revision


def test_a_revision_may_have_200_characters():
    assert parse_revision("a" * 200) == "a" * 200
