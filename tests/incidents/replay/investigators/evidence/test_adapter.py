import re

import pytest

from incidents.replay.investigators.evidence import adapter


@pytest.fixture
def by_default(graft, service, pack):
    def run(*arguments):
        result = graft(
            "graft_pilot_run", pack, "--repository", service, "--format=json", *arguments
        )
        assert result.code == 0
        return result.json()

    return run


def test_evidence_is_the_default_and_stays_on_this_machine(by_default):
    report = by_default()
    assert (report["investigator"], report["hosted"]) == ("evidence", False)
    assert report["incidents"][0]["report"]["cause"]


def test_the_time_limit_stops_it_even_inside_a_pattern(by_default, monkeypatch):
    monkeypatch.setattr(adapter, "investigate", lambda *_: re.match("(a+)+b", "a" * 99))
    assert "time limit" in by_default("--timeout", "0.1")["incidents"][0]["reason"]


def test_a_crash_is_no_report(by_default, monkeypatch):
    monkeypatch.setattr(adapter, "investigate", lambda *_: 1 / 0)
    (result,) = by_default()["incidents"]
    assert result["status"] == "no_report"
    assert "ZeroDivisionError" in result["reason"]
