import resource
import signal

import pytest

from pilots.lib.errors import Aborted, UsageError
from pilots.lib.files import read_text, write_files


def test_a_bom_is_not_part_of_the_text(tmp_path):
    (tmp_path / "file").write_bytes("\ufeffé".encode())
    assert read_text(tmp_path / "file", max_bytes=1024) == "é"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"a\nb\xe9", "line 2: not UTF-8"), (b"x" * 1025, "over the limit of 1 KiB")],
)
def test_an_unreadable_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        read_text(tmp_path / "file", max_bytes=1024)


@pytest.fixture
def small_disk():
    """Files cannot grow past 1 MiB, so that a write fails part-way, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    yield
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    signal.signal(signal.SIGXFSZ, handler)


def test_a_failed_write_leaves_every_file_as_it_was(tmp_path, small_disk):
    (tmp_path / "first").write_text("old")
    with pytest.raises(Aborted, match=r"cannot write .*second"):
        write_files({tmp_path / "first": "new", tmp_path / "second": "x" * 2**21})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"first": "old"}


def test_a_link_in_a_files_place_is_replaced_and_not_followed(tmp_path):
    (tmp_path / "other").write_text("untouched")
    (tmp_path / "report").symlink_to(tmp_path / "other")
    write_files({tmp_path / "report": "new"})
    assert (tmp_path / "other").read_text() == "untouched"
