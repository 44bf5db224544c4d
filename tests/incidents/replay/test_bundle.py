import bz2
import gzip
import lzma
import os

import pytest

from incidents.replay import bundle as bundles
from incidents.replay.bundle import copy_bundle, list_bundle
from incidents.replay.masking import Masker
from pilots.lib.errors import UsageError
from tests.support.replay import NAME, files_under, write


@pytest.fixture
def bundle(pack):
    return pack / NAME / "bundle"


def test_a_link_within_the_bundle_becomes_a_file(bundle, tmp_path):
    (bundle / "latest.log").symlink_to(bundle / "app.log")
    (bundle / "here").symlink_to(".")
    given = copy_bundle(bundle, tmp_path / "copy", None)
    assert [file.name for file in given] == ["app.log", "latest.log"]
    assert given[0].sha256 == given[1].sha256
    assert not (tmp_path / "copy/latest.log").is_symlink()


@pytest.mark.parametrize("target", ["../known-cause.yaml", "..", "../missing"])
def test_a_link_that_leads_outside_is_refused(bundle, target):
    (bundle / "notes").symlink_to(target)
    with pytest.raises(UsageError, match="bundle/notes is a link that leads outside"):
        list_bundle(bundle)


def test_a_bundle_that_is_a_link_is_refused(bundle):
    (bundle.parent / "other").symlink_to(".")
    with pytest.raises(UsageError, match="is a link"):
        list_bundle(bundle.parent / "other")


def test_a_copy_of_the_answer_is_refused(bundle):
    write(bundle, {"old/known-cause.yaml": "cause: it"})
    with pytest.raises(UsageError, match="would give the investigator the answer"):
        list_bundle(bundle)


def test_a_pipe_is_refused_without_being_opened(bundle):
    os.mkfifo(bundle / "live.log")
    with pytest.raises(UsageError, match="not a file or a folder"):
        list_bundle(bundle)


def test_an_empty_bundle_is_refused(bundle):
    (bundle / "app.log").unlink()
    with pytest.raises(UsageError, match="is empty"):
        list_bundle(bundle)


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES", "MAX_DEPTH"])
def test_a_bundle_has_limits(bundle, monkeypatch, limit):
    write(bundle, {"a/b/c.log": "x"})
    monkeypatch.setattr(bundles, limit, 1)
    with pytest.raises(UsageError, match=r"over the limit|nested deeper"):
        list_bundle(bundle)


def test_empty_folders_count_towards_the_limit(bundle, monkeypatch):
    (bundle / "a/b").mkdir(parents=True)
    monkeypatch.setattr(bundles, "MAX_FILES", 2)
    with pytest.raises(UsageError, match="over the limit of 2 files and folders"):
        list_bundle(bundle)


@pytest.mark.parametrize(("limit", "fault"), [("MAX_BYTES", "unpacks"), ("MAX_LINE_BYTES", "line")])
def test_a_file_too_big_to_mask_is_withheld(bundle, tmp_path, monkeypatch, limit, fault):
    write(bundle, {"big.gz": gzip.compress(b"x" * 2 * 1024**2)})
    monkeypatch.setattr(bundles, limit, 100_000)
    small, big = copy_bundle(bundle, tmp_path / "copy", Masker({}))
    assert not small.withheld
    assert fault in big.withheld


def test_masking_covers_names_gzip_and_stray_bytes(bundle, tmp_path):
    write(bundle, {"initech/a.log.gz": gzip.compress(b"Initech\n"), "app.log": b"\xe9 Initech\r\n"})
    copy = tmp_path / "copy"
    copy_bundle(bundle, copy, Masker({"co": ["Initech"]}))
    assert (copy / "app.log").read_bytes() == b"\xe9 [[CO_1]]\r\n"
    assert gzip.decompress((copy / "[[CO_2]]/a.log.gz").read_bytes()) == b"[[CO_1]]\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [("wide.log", "Initech".encode("utf-16")), ("cut.gz", gzip.compress(b"Initech", mtime=0)[:-4])],
)
def test_what_cannot_be_masked_is_withheld(bundle, tmp_path, name, content):
    write(bundle, {name: content})
    given = copy_bundle(bundle, tmp_path / "copy", Masker({}))
    assert [file.name for file in given if "cannot be masked" in file.withheld] == [name]
    assert [path.name for path in files_under(tmp_path / "copy")] == ["app.log"]


@pytest.mark.parametrize(("name", "codec"), [("a.log.bz2", bz2), ("a.log.xz", lzma)])
def test_a_masked_copy_keeps_its_compression(bundle, tmp_path, name, codec):
    write(bundle, {name: codec.compress(b"token=abc\n")})
    copy_bundle(bundle, tmp_path / "copy", Masker({}))
    assert codec.decompress((tmp_path / "copy" / name).read_bytes()) == b"token=[[SECRET_1]]\n"


def test_a_secret_is_masked_where_its_name_ends_a_block(tmp_path):
    text = "\n" * (1024**2 - 5) + "- name: DB_PASSWORD\n  value: hunter2\n"
    write(tmp_path, {"bundle/pod.yaml": text})
    copy_bundle(tmp_path / "bundle", tmp_path / "copy", Masker({}))
    assert (tmp_path / "copy/pod.yaml").read_text() == text.replace("hunter2", "[[SECRET_1]]")
