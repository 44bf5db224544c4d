import shutil
import tempfile
from datetime import UTC, datetime

import pytest

from incidents.replay.folders import make_out_folder
from incidents.replay.pack import open_pack
from incidents.replay.repositories import open_repositories
from tests.support.replay import NAME, add_incident


@pytest.mark.parametrize("place", ["results", ".graft/results", ".git/results", "."])
def test_out_inside_the_repository_exits_2(replay, service, tmp_path, place):
    (tmp_path / "link").symlink_to(service)
    for top in (service, tmp_path / "link"):
        result = replay("--out", top / place)
        assert result.code == 2
        assert "--out must be outside the repository" in result.err
    assert not list(service.rglob("results"))


def test_no_incidents_folder_in_out_may_be_the_repository(replay, service, pack):
    add_incident(pack, service.name)
    assert "outside the repository" in replay("--out", service.parent).err


def test_the_default_out_is_judged_after_links_too(replay, service, pack):
    (pack / ".pilot").symlink_to(service)
    assert replay().code == 2


@pytest.mark.parametrize(
    ("place", "code"),
    [(".ours", 0), (".ours/1", 0), ("ours", 2), (".", 2), (f"{NAME}/.x", 2), (".x/../ours", 2)],
)
def test_out_inside_the_pack_must_be_a_dot_folder_at_its_top(replay, pack, place, code):
    assert replay("--out", pack / place).code == code


def test_an_out_that_cannot_be_written_exits_2_before_any_work(replay, tmp_path):
    (tmp_path / "file").touch()
    result = replay("--out", tmp_path / "file/out")
    assert (result.code, result.err.count("\n")) == (2, 1)


def test_two_runs_in_one_second_keep_their_own_results(pack, service):
    arguments = open_pack(pack), open_repositories([service]), datetime(2026, 1, 2, tzinfo=UTC)
    names = [make_out_folder(None, *arguments).name for _ in range(2)]
    assert names == ["20260102-000000", "20260102-000000-2"]


def test_a_pack_inside_the_repository_exits_2(graft, service, tmp_path):
    repository = shutil.copytree(service, tmp_path / "repository")
    add_incident(repository / "pack")
    (tmp_path / "link").symlink_to(repository / "pack")
    for pack in (repository / "pack", tmp_path / "link"):
        result = graft("graft_pilot_run", pack, "--repository", repository / "src")
        assert result.code == 2
        assert "the pack is inside the repository" in result.err


def test_an_incident_that_leads_into_the_repository_exits_2(replay, service, pack):
    (pack / "linked").symlink_to(service / "src")
    assert "leads into the repository" in replay().err


def test_clones_are_never_made_inside_the_pack(replay, pack, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(pack))
    assert "change TMPDIR" in replay().err
