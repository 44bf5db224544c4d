"""Outside text stays text, and numbers are shown honestly."""

import json
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pilots.lib.markdown import escape, table
from pilots.lib.stats import percentile
from pilots.lib.terminal import one_line, terminal_safe
from pilots.lib.wording import counted, percent

markup = st.text(alphabet="ab1 \n\\`*_[]()<>|~&#!:/.-+=;\x1b\u202e", min_size=1)


@given(st.text())
def test_no_control_character_reaches_the_terminal(text):
    controls = {char for char in terminal_safe(text) if unicodedata.category(char) == "Cc"}
    assert controls <= {"\t", "\n"}


@given(st.text())
def test_safe_json_means_the_same(text):
    assert json.loads(terminal_safe(json.dumps(text, ensure_ascii=False))) == text


@given(markup)
def test_escaped_text_renders_as_itself_in_a_table(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(table(["head"], [[escape(text)]]))
    _, cell = (token for token in tokens if token.type == "inline")
    assert {child.type for child in cell.children} <= {"text"}
    assert "".join(child.content for child in cell.children) == one_line(text)


@pytest.mark.parametrize(
    ("fraction", "text"),
    [(0.9, "90.0%"), (0.89999, "89.9%"), (0.9999, "99.9%"), (0.96969, "97.0%"), (0, "0.0%")],
)
def test_a_share_is_not_rounded_up_to_a_target(fraction, text):
    assert percent(fraction) == text


def test_counts_agree_with_their_nouns():
    assert [counted(n, "vote") for n in (0, 1, 1200)] == ["0 votes", "1 vote", "1,200 votes"]


@given(st.lists(st.floats(0, 1e6), min_size=1), st.sampled_from([0, 0.5, 0.75, 0.9, 1]))
def test_percentiles_agree_with_numpy(values, fraction):
    assert percentile(sorted(values), fraction) == pytest.approx(np.quantile(values, fraction))
