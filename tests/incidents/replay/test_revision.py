"""Which repository an incident is in, and revisions that are too late to score."""

import pytest

from tests.support.replay import KNOWN, add_incident, commit, git

# Every commit that the tests make is dated 2026-02-02 02:40 UTC.
BEFORE, AFTER = "2026-01-20T10:00:00Z ERROR short\n", "2026-02-03T10:00:00Z ERROR short\n"


@pytest.fixture
def other(tmp_path):
    folder = tmp_path / "other"
    git(tmp_path, "init", "--quiet", "--template=", "--initial-branch=main", folder)
    commit(folder, "Another service", {"src/money.py": "other\n"})
    git(folder, "tag", "other-1")
    return folder


@pytest.mark.parametrize(("revision", "status"), [("v2", "matched"), ("main", "not_run")])
def test_a_revision_that_holds_the_fix_is_void(replay, pack, service, revision, status):
    add_incident(pack, revision=revision, known=f"{KNOWN}fix: {git(service, 'rev-parse', 'main')}")
    report = replay("--format", "json").json()
    assert report["incidents"][0]["status"] == status
    if status == "not_run":
        assert "already holds the fix" in report["incidents"][0]["reason"]
        assert report["incidents"][0]["missKinds"] == ["revision_too_late"]
        assert [baseline["matched"] for baseline in report["baselines"]] == [0, 0, 0]
    assert replay("--check").code == (status == "not_run")


def test_a_cherry_picked_fix_counts_as_held(incident_result, pack, other):
    commit(other, "Fix", {"src/money.py": "fixed\n"})
    git(other, "checkout", "--quiet", "-b", "release", "other-1")
    commit(other, "Unrelated", {"a": "a"})
    add_incident(pack, revision="release", known=f"{KNOWN}fix: main")
    assert incident_result("--repository", other)["status"] == "matched"
    git(other, "cherry-pick", "main")
    assert "already holds the fix" in incident_result("--repository", other)["reason"]


@pytest.mark.parametrize(
    ("fix", "fault"), [("v9", "fix v9 is not in the repository"), ("--all", "must be a commit id")]
)
def test_a_mistyped_fix_is_a_mistake(incident_result, pack, fix, fault):
    add_incident(pack, known=f"{KNOWN}fix: {fix}")
    assert fault in incident_result()["reason"]


@pytest.mark.parametrize(
    ("revision", "log", "runs"),
    [
        ("main", BEFORE, False),
        ("HEAD", "Jan 20 10:00:00 host app: short\n", False),
        ("main", BEFORE + "23:59:00 a note\n", False),
        ("main", BEFORE + AFTER, True),
        ("main", "01:00:00 ERROR with no date\n", True),
        ("v2", BEFORE, True),
    ],
)
def test_a_branch_newer_than_all_the_evidence_is_not_run(replay, pack, outbox, revision, log, runs):
    add_incident(pack, revision=revision, bundle={"app.log": log})
    result = replay(command=f"touch {outbox}/ran")
    assert (outbox / "ran").exists() == runs
    assert ("is newer than all the evidence" in result.err) != runs
    assert replay("--check").code == (not runs)


def test_a_pack_spans_repositories(replay, pack, service, other, outbox):
    add_incident(pack, "elsewhere", revision="other-1")
    add_incident(pack, "in-both", revision="main")
    add_incident(pack, "in-neither", revision="v9")
    result = replay(
        *("--repository", other, "--repository", service, "--format", "json"),
        command=f'[ -n "$GRAFT_RETRY_REASON" ] || cat src/money.py {other}/src/money.py '
        f"{service}/src/money.py >> {outbox}/seen",
    )
    assert (outbox / "seen").read_text() == "int(x)\nother\n"
    assert [each["reason"] for each in result.json()["incidents"][2:]] == [
        "revision main is in more than one repository: give a commit id",
        "revision v9 is not in any of the repositories",
    ]


def test_results_stay_out_of_every_repository(replay, service, other):
    result = replay("--repository", service, "--repository", other, "--out", other / "out")
    assert "--out must be outside the repository" in result.err
