import gzip
import json

import pytest

from incidents.replay.investigators.tools import MAX_LINE, MAX_RESULT, call_tool
from incidents.replay.masking import Masker
from incidents.replay.pack import PackIncident
from incidents.replay.repository import open_repository
from incidents.replay.workspace import prepared_workspace
from tests.support.replay import add_incident, write


@pytest.fixture(scope="module")
def workspace(service, tmp_path_factory):
    bundle = {"old.log.gz": gzip.compress(b"one\nPenny lost\n"), "big.log": "noisy line\n" * 5000}
    incident = PackIncident(add_incident(tmp_path_factory.mktemp("tools"), bundle=bundle))
    repository, masker = open_repository(service), Masker({"co": ["initech"]})
    with prepared_workspace(repository, repository.find("v2"), incident, masker) as prepared:
        write(prepared.scratch, {"outside": "hush"})
        (prepared.clone / "link").symlink_to(prepared.scratch)
        yield prepared


@pytest.fixture
def tool(workspace):
    return lambda name, **arguments: call_tool(name, json.dumps(arguments), workspace)


def test_list_hides_gits_own_folder(tool):
    assert "src/" in tool("list")
    assert ".git" not in tool("list")


def test_read_numbers_lines_and_unpacks_gzip(tool):
    assert tool("read", path="graft-evidence/old.log.gz", start=2) == "2: Penny lost"


def test_search_covers_the_evidence_and_the_code(tool):
    assert tool("search", text="penny") == "graft-evidence/old.log.gz:2:Penny lost"
    assert tool("search", text="INT(") == "src/money.py:1:int(x)"
    assert tool("search", text="penny", path="src") == "nothing found"
    assert tool("search", text="noisy").endswith("big.log: more lines match")


def test_log_diff_and_blame_show_the_history(tool):
    assert "Speed up" in tool("log", since="v1")
    assert "Start" not in tool("log", since="v1")
    assert "-round(x)\n+int(x)" in tool("diff", since="v2^")
    assert tool("blame", path="src/money.py").endswith("1) int(x)")


def test_a_masked_path_can_be_followed(tool):
    folder = tool("list", path="src").split("\n")[0]
    assert folder.startswith("[[CO_")
    assert tool("read", path=f"src/{folder}api.py").startswith("1: # [[CO_")


@pytest.mark.parametrize("name", ["list", "read", "log", "blame"])
def test_no_path_leaves_the_clone(tool, workspace, name):
    outside = str(workspace.scratch / "outside")
    for path in ("../scratch/outside", outside, "link/outside", ".git/config", "src/../.."):
        assert tool(name, path=path) == "error: the path is outside the repository's files"


@pytest.mark.parametrize("revision", ["--stat", "v1..v2", "HEAD:src", "v1^{/x}", "main@{1}", "v3"])
def test_a_revision_is_only_ever_a_commit_of_the_clone(tool, revision):
    assert tool("diff", since=revision).startswith("error: ")


def test_a_long_answer_is_cut(tool, workspace):
    write(workspace.clone, {"long": ("x" * 400 + "\n") * 400})
    answer = tool("read", path="long")
    assert len(answer) < MAX_RESULT + 2 * MAX_LINE
    assert answer.endswith("[cut here: ask for less]")


def test_a_value_is_masked_before_its_line_is_cut(tool, workspace):
    write(workspace.clone, {"wide": "x" * (MAX_LINE - 8) + "initech"})
    assert "init" not in tool("read", path="wide")


def test_a_bad_call_is_explained(tool):
    assert tool("read") == "error: path is required"
    assert tool("read", path="missing") == "error: No such file or directory"
    assert tool("read", path="a\0").startswith("error: path must")
    assert tool("write").startswith("error: no such tool")
