import bz2
import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from incidents.replay.investigators.evidence.file_lines import MAX_LINE
from incidents.replay.investigators.evidence.frames import find_frames
from incidents.replay.investigators.evidence.log_entries import (
    MAX_ENTRY_LINES,
    entry_text,
    read_entries,
)
from tests.support.evidence import STYLES, TRACEBACKS, stamp

TEXT = f"{stamp(0)} INFO café opens\n{stamp(1)} ERROR it fails\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entries")

    def texts(content, name="app.log"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [entry_text(entry) for entry in read_entries(folder / name)]

    return texts


@given(
    st.sampled_from(sorted(STYLES)),
    st.lists(st.sampled_from(["", *sorted(TRACEBACKS.values())]), min_size=2, max_size=6),
)
def test_each_traceback_stays_whole_and_apart_from_the_others(read, style, traces):
    lines = [
        STYLES[style](n, "ERROR" if trace else "INFO", f"request {n}\n{trace}".strip())
        for n, trace in enumerate(traces)
    ]
    stacks = [find_frames(text) for text in read("\n".join(lines))]
    assert [stack for stack in stacks if stack] == [find_frames(t) for t in traces if t]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("app.log", TEXT.encode("utf-8-sig")),
        ("app.log", TEXT.encode("utf-16")),
        ("app.log", TEXT.replace("\n", "\r\n")),
        ("app.log", TEXT.replace("ERROR", "\x1b[31mERROR\x1b[0m")),
        ("app.log", TEXT.replace("\n", "\n\n")),
        ("app.log.1.GZ", gzip.compress(TEXT.encode(), mtime=0)),
        ("app.log.bz2", bz2.compress(TEXT.encode())),
        ("app.log.xz", lzma.compress(TEXT.encode())),
    ],
    ids=["bom", "utf-16", "crlf", "colour", "blank-lines", "gzip", "bzip2", "xz"],
)
def test_a_log_reads_the_same_however_it_was_saved(read, name, content):
    assert read(content, name) == TEXT.splitlines()


def test_columns_lined_up_with_spaces_are_separate_entries(read):
    lines = [f"{stamp(n)}    INFO    started" for n in range(3)]
    assert read("\n".join(lines)) == lines


def test_an_escaped_line_break_in_quoted_source_does_not_split_a_traceback(read):
    trace = TRACEBACKS["python"].replace("(postcode)", '(postcode + "\\n")')
    assert len(read(f"{stamp(0)} ERROR failed\n{trace}")) == 1


def test_a_cut_off_gzip_keeps_its_start(read):
    packed = gzip.compress("".join(f"{stamp(n)} INFO {n**3}\n" for n in range(9000)).encode())
    assert 1000 < len(read(packed[: len(packed) // 2], "app.log.gz")) < 9000


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_document_gives_its_records(read, indent):
    document = json.dumps({"deploys": [{"sha": "abc"}, {"sha": "def"}]}, indent=indent)
    assert read(document, "deploys.json") == ["sha=abc", "sha=def"]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_gives_its_rows(read, delimiter):
    assert read("at,sha\nnoon,abc\n".replace(",", delimiter), "d.csv") == ["at=noon sha=abc"]


def test_an_endless_line_is_cut_and_the_next_is_read(read):
    texts = read(f"{stamp(0)} {'x' * 3 * MAX_LINE}\n{stamp(1)} next\n")
    assert [len(texts[0]), texts[1]] == [MAX_LINE, f"{stamp(1)} next"]


def test_an_endless_traceback_keeps_both_ends(read):
    frames = '  File "a.py", line 1, in f\n' * 5000
    (text,) = read(f"Traceback (most recent call last):\n{frames}RecursionError: too deep\n")
    lines = text.splitlines()
    assert len(lines) == MAX_ENTRY_LINES
    assert (lines[0][:9], lines[-1]) == ("Traceback", "RecursionError: too deep")


def test_json_nested_too_deeply_is_read_as_text(read):
    line = '{"a":' * 5000 + "1" + "}" * 5000
    assert read(line) == [line]


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=9),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["log", "time", "a"]), inner),
    max_leaves=8,
)


@given(
    st.binary() | st.text().map(str.encode) | JSON.map(json.dumps).map(str.encode),
    st.sampled_from(["a.log", "a.json", "a.csv", "a.gz", "a.bz2", "a.xz"]),
)
def test_any_file_is_read_as_text_that_can_be_written_out(read, content, name):
    assert all(text.encode().decode() == text for text in read(content, name))


def test_half_a_character_in_json_can_be_written_out(read):
    assert read('{"msg": "cut \\ud83d"}\n{"msg": "b"}')[0].encode() == b"msg=cut ?"
