import pytest

from incidents.replay.repositories import open_repositories
from incidents.replay.repository import open_repository
from pilots.lib.errors import UsageError
from tests.support.replay import FIX, commit, files_under, git, make_repository, write


def cloned(source, target, revision="v2"):
    repository = open_repository(source)
    repository.clone(repository.find(revision), target)
    git(target, "fsck", "--full", "--strict")
    return target


def objects(repository):
    listing = git(repository, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)")
    return set(listing.split())


def test_the_clone_has_exactly_the_objects_of_the_revisions_history(service, tmp_path):
    clone = cloned(service, tmp_path / "clone")
    wanted = git(
        service, "--no-replace-objects", "rev-list", "--objects", "--no-object-names", "v2^{}"
    )
    assert objects(clone) == set(wanted.split())
    assert git(clone, "log", "--format=%s").split("\n") == ["Speed up", "Start"]
    assert (clone / "src/money.py").read_text() == "int(x)\n"
    assert git(clone, "status", "--porcelain") == git(clone, "remote") == ""


def test_tags_in_the_history_are_kept_without_their_messages(service, tmp_path):
    clone = cloned(service, tmp_path / "clone")
    tags = git(clone, "tag", "--list", "v*", "--format=%(refname:short) %(objecttype)")
    assert tags.split("\n") == ["v1 commit", "v2 commit"]


def test_the_clone_shares_no_file_with_the_repository(service, tmp_path):
    clone = cloned(service, tmp_path / "clone")
    assert {path.stat().st_nlink for path in files_under(clone)} == {1}
    assert not (clone / ".git/objects/info/alternates").exists()


def test_the_repository_is_only_read(service, tmp_path):
    def state():
        return {path: path.stat().st_mtime_ns for path in service.rglob("*")}

    before = state()
    cloned(service, tmp_path / "clone")
    assert state() == before


def test_a_revision_is_an_id_a_tag_or_a_branch(service):
    repository, commit_id = open_repository(service), git(service, "rev-parse", "v2^{}")
    names = [commit_id, commit_id[:8].upper(), "v2", "release/2"]
    assert {repository.find(name) for name in names} == {commit_id}


def test_an_id_that_is_no_commit_is_not_a_revision(service):
    for name in (git(service, "rev-parse", "v2^{tree}"), "0" * 40):
        with pytest.raises(UsageError, match="is not in the repository"):
            open_repositories([service]).locate(name)


def test_a_branch_that_only_a_remote_has_is_pointed_out(service):
    with pytest.raises(UsageError, match=f"not in the repository, though origin/{FIX} is$"):
        open_repositories([service]).locate(FIX)


@pytest.mark.parametrize("option", ["--bare", "--shared", "--depth=1"])
def test_other_kinds_of_repository_can_be_the_source(service, tmp_path, option):
    source = f"file://{service}" if "depth" in option else service
    git(tmp_path, "clone", "--quiet", option, "--branch=release/2", source, "a b:c")
    clone = cloned(tmp_path / "a b:c", tmp_path / "clone", "release/2")
    assert git(clone, "log", "-1", "--format=%s") == "Speed up"


def test_a_sha256_repository_can_be_the_source(tmp_path):
    source = make_repository(tmp_path / "source", "--object-format=sha256")
    assert len(git(cloned(source, tmp_path / "clone"), "rev-parse", "HEAD")) == 64


def test_every_work_tree_counts_as_the_repository(tmp_path):
    source = make_repository(tmp_path / "source")
    git(source, "worktree", "add", "--quiet", "--detach", tmp_path / "linked")
    repository = open_repository(tmp_path / "linked/src")
    assert repository.holds(source / "new")
    assert repository.holds(tmp_path / "linked/new")
    assert not repository.holds(tmp_path / "source-pack")
    assert (cloned(tmp_path / "linked", tmp_path / "clone") / "src/money.py").exists()


def test_a_graft_cannot_bring_a_later_tag_in(tmp_path):
    source = make_repository(tmp_path / "source")
    git(source, "switch", "--quiet", "--orphan", "side")
    commit(source, FIX, {"later": FIX})
    git(source, "tag", FIX)
    graft = git(source, "rev-parse", "v2^{}", "side").replace("\n", " ")
    write(source, {".git/info/grafts": f"{graft}\n"})
    assert FIX not in git(cloned(source, tmp_path / "clone"), "tag")


def test_the_users_configuration_and_git_variables_stay_out(service, tmp_path, monkeypatch):
    settings = f'[core]\nautocrlf = true\nattributesFile = {tmp_path}/attributes\n[filter "f"]\n'
    write(tmp_path, {".gitconfig": settings + "smudge = rev\n", "attributes": "* filter=f\n"})
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert (cloned(service, tmp_path / "clone") / "src/money.py").read_bytes() == b"int(x)\n"
