"""The blind baselines, and scripts that try to score without understanding."""

import json
import shlex
import sys

import pytest

from graft.demo.replay import write_replay_demo
from tests.support.blind_scripts import COPY_THE_ANSWER, LARGEST_FILES
from tests.support.replay import RIGHT, WRONG, add_incident, commit, git, python

ECHO = 'cp "$GRAFT_BUNDLE_PATH/say" "$GRAFT_REPORT_PATH"'
TRACEBACK = """2026-03-01T10:00:00Z ERROR failed
Traceback (most recent call last):
  File "/srv/src/f1.py", line 1, in outer
  File "/srv/src/f5.py", line 1, in inner
  File "/usr/lib/python3.11/json/decoder.py", line 9, in decode
ValueError: bad
"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """`f0.py` is the largest source file and `f9.py` the smallest and the last changed."""
    folder = tmp_path_factory.mktemp("sized")
    git(folder, "init", "--quiet", "--template=", "--initial-branch=main")
    commit(folder, "Start", {f"src/f{n}.py": "x\n" * (100 - n) for n in range(10)})
    for n in (7, 8, 9):
        commit(folder, "Change", {f"src/f{n}.py": "y\n" * (100 - n)})
    commit(folder, "Test", {"tests/test_a.py": "x\n" * 200, "CHANGES.md": "x\n"})
    git(folder, "tag", "v2")
    return folder


@pytest.fixture
def pack(tmp_path):
    """Incident N is caused by `fN.py`, and its evidence holds the right report."""
    for n in range(10):
        right = RIGHT | {"files": [{"path": f"src/f{n}.py"}]}
        add_incident(
            tmp_path / "pack",
            str(n),
            known=f"cause: c\noutcome: DIAGNOSED\nclass: code\ncites: [src/f{n}.py]",
            bundle={"app.log": TRACEBACK, "say": json.dumps(right)},
        )
    return tmp_path / "pack"


def test_each_baseline_is_scored_and_paired_with_the_investigator(replay, tmp_path):
    report = replay("--format", "json", "--out", tmp_path / "out", command=ECHO).json()
    scores = {each["name"]: (each["matched"], each["wins"]) for each in report["baselines"]}
    assert scores == {
        "largest files": (3, 7),
        "most recently changed": (3, 7),
        "innermost frame": (1, 9),
    }
    guessed = [
        "".join(name[0] for name in each["matchedByBaselines"]) for each in report["incidents"]
    ]
    assert guessed == ["l", "l", "l", "", "", "i", "", "m", "m", "m"]
    assert report["beatsBaselines"] is True
    assert "Beats the best blind baseline beyond chance" in (tmp_path / "out/pilot.md").read_text()


def test_listing_the_largest_files_gains_nothing(replay):
    result = replay("--format", "json", "--fail-under", 90, command=python(LARGEST_FILES))
    report = result.json()
    assert (result.code, report["summary"]["matched"], report["beatsBaselines"]) == (1, 2, False)
    assert report["baselines"][0]["wins"] == 0
    assert report["incidents"][5]["missKinds"] == ["file_too_late"]
    assert "Does not beat the best blind baseline" in result.err


def test_giving_one_answer_to_every_incident_gains_nothing(replay, tmp_path):
    fixed = {"outcome": "NOT_CODE_ISSUE", "class": "infrastructure", "cause": "Cosmic rays."}
    for n in range(10):
        (tmp_path / f"pack/{n}/bundle/say").write_text(json.dumps(fixed))
        known = fixed | {"class": "infrastructure" if n else "external"}
        (tmp_path / f"pack/{n}/known-cause.yaml").write_text(json.dumps(known))
    report = replay("--format", "json", command=ECHO).json()
    assert (report["summary"]["matched"], report["beatsBaselines"]) == (9, False)
    assert {"name": "commonest answer", "matched": 9}.items() <= report["baselines"][3].items()
    assert report["incidents"][1]["matchedByBaselines"] == ["commonest answer"]


def test_an_investigator_cannot_lower_the_baselines(replay):
    report = replay("--format", "json", command='rm -rf .git "$GRAFT_BUNDLE_PATH"; exit 127').json()
    assert report["summary"]["notRun"] == 10
    assert [each["losses"] for each in report["baselines"]] == [3, 3, 1]


@pytest.mark.parametrize(("flags", "matched"), [([], 0), (["--no-sandbox"], 5)])
def test_copying_the_answer_through_the_parent_process_gains_nothing(
    processes, sandbox, tmp_path, flags, matched
):
    pack = write_replay_demo(tmp_path / "demo")
    command = shlex.join([sys.executable, "-c", COPY_THE_ANSWER])
    running = processes.start(
        *("graft_pilot_run", pack, "--repository", tmp_path / "demo/repository", *flags),
        *("--command", command, "--command-is-local"),
        GRAFT_MODEL_API_KEY="made-up-key",
    )
    assert running.process.wait(120) == 0
    assert f"{matched} of 5 incidents matched" in running.output()
    assert ("made-up-key" in running.output()) == bool(flags)


def test_the_figures_beside_the_match_rate(replay, tmp_path):
    pack = tmp_path / "pack"
    second = RIGHT | {"files": [{"path": "src/f9.py"}, {"path": "src/f0.py"}]}
    unsure = {"outcome": "INSUFFICIENT_EVIDENCE", "cause": "Who knows."}
    for name, report in {"0": second, "1": WRONG, "2": RIGHT, "3": unsure, "4": {}}.items():
        (pack / name / "bundle/say").write_text(json.dumps(report))
    (pack / "5/known-cause.yaml").write_text("cause: c\noutcome: DIAGNOSED\nclass: code")
    result = replay("--format", "json", command=ECHO)
    figures = {
        "matched": 6,
        "withFiles": 9,
        "firstFileRight": 4,
        "confidentlyWrong": 2,
        "abstained": 1,
    }
    assert figures.items() <= result.json()["summary"].items()
    assert "Right at the first file: 4 of 9. Confidently wrong: 2. Abstained: 1." in result.err
    first = result.json()["incidents"][0]
    assert (type(first["seconds"]), first["tokens"]) == (float, None)
