"""The report claims only what could be seen, and says what could not."""

import gzip

import pytest

from incidents.replay.investigators.evidence import checkout
from tests.support.evidence import deploys, log, stamp
from tests.support.replay import git
from tests.support.shop import ZONES, crash, verdict


def shallow_clone(repository, folder):
    git(repository, "clone", "--quiet", "--depth=1", f"file://{repository}", folder)
    return folder


def test_a_shallow_clone_does_not_clear_the_deploy(explain, shop, tmp_path):
    clone = shallow_clone(shop(rates="RATES[zone.lower()]"), tmp_path / "clone")
    report = explain({"app.log": crash()}, clone)
    assert report.files[0].path == "shop/rates.py"
    assert "did not change" not in report.cause
    assert "no earlier revision in this shallow clone" in report.cause


def test_a_full_clone_would_settle_what_a_shallow_one_cannot(explain, shop, tmp_path):
    report = explain({"app.log": log("tax is wrong")}, shallow_clone(shop(), tmp_path / "clone"))
    assert report.outcome == "INSUFFICIENT_EVIDENCE"
    assert any("full clone" in line for line in report.settles)


@pytest.mark.parametrize("deploy_log", [None, deploys(-9000)], ids=["unknown", "old"])
def test_a_file_is_called_unchanged_only_if_the_deploys_diff_lacks_it(explain, shop, deploy_log):
    commented = {"shop/rates.py": "def rate(value):\n    return RATES[zone]\n# By zone.\n"}
    report = explain({"app.log": crash(), "deploys.log": deploy_log}, shop(commented))
    assert report.files[0].path == "shop/rates.py"
    assert "did not change" not in report.cause


def test_a_changed_file_that_is_too_large_is_noted(explain, shop, monkeypatch):
    monkeypatch.setattr(checkout, "MAX_FILE_BYTES", 100)
    report = explain({"app.log": crash()}, shop(rates="RATES[zone]" + " + 0" * 50))
    assert "did not change" not in report.cause
    assert "shop/rates.py: past the limits" in report.cause


@pytest.mark.parametrize(
    ("name", "content", "note"),
    [
        ("db.log", "ok\ncafé\né\n".encode("latin-1"), "2 lines could not be decoded, from line 2."),
        ("db.log", "lost".encode("utf-16-le"), "1 line could not be decoded, from line 1."),
        ("chat.txt", b"\xff\n", "1 line could not be decoded, from line 1."),
        ("db.log", "x" * 70_000, "1 line cut at 64,000 characters."),
        ("db.log.gz", gzip.compress(b"a\n", mtime=0)[:12], "damaged, so nothing was read after"),
    ],
    ids=["latin-1", "utf-16-with-no-bom", "notes", "long-line", "cut-off-gzip"],
)
def test_what_could_not_be_read_is_noted(explain, name, content, note):
    report = explain({"app.log": crash(), name: content})
    assert verdict(report) == ZONES
    assert f"Not seen:\n{name}: {note}" in report.cause


def test_a_log_with_no_quiet_time_does_not_date_the_onset(explain):
    report = explain({"app.log": f"{stamp(0)} ERROR lost\n"})
    assert "The first sign of trouble is at 2026-03-10 12:00:00 UTC." in report.cause
