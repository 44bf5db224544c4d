from itertools import product

import pytest

from incidents.replay.investigators.evidence import bundle_summary, log_entries
from incidents.replay.investigators.evidence.bundle_summary import (
    LogLevel,
    Role,
    read_bundle,
    severity_of,
)
from tests.support.evidence import ALERT, NOON, at, log, stamp
from tests.support.replay import write


@pytest.fixture
def read(tmp_path):
    def run(files):
        write(tmp_path, files)
        return read_bundle(tmp_path, NOON.timestamp())

    return run


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("level=50 msg=lost", LogLevel.ERROR),
        ("[crit] lost", LogLevel.ERROR),
        ("E0310 12:00:00 lost", LogLevel.ERROR),
        ('"GET /a HTTP/1.1" 502 17', LogLevel.ERROR),
        ("INFO job exit 2", LogLevel.ERROR),
        ("WARN KeyError ignored", LogLevel.WARNING),
        ('"GET /a HTTP/1.1" 404 17', LogLevel.WARNING),
        ('"GET /a HTTP/1.1" 200 502', LogLevel.INFO),
        ("[e1d3a9c0] INFO served", LogLevel.INFO),
        ("[f] [40] [E-17] INFO served", LogLevel.INFO),
        ("[e-1] [50] INFO served", LogLevel.INFO),
        ("level=e1d3 served", LogLevel.INFO),
        ("[E 260310 12:00:00 web:1] lost", LogLevel.ERROR),
        ("[proxy_fcgi:error] lost", LogLevel.ERROR),
        ("[12:00:00 WRN] slow", LogLevel.WARNING),
        ("INFO 12 sent, 0 failed", LogLevel.INFO),
    ],
)
def test_severity(text, severity):
    assert severity_of(text) is severity


def test_entries_that_differ_only_in_values_are_one_pattern(read):
    lines = (f"{stamp(n / 60)} ERROR order {n} of u{n}@example.com lost\n" for n in range(5000))
    (pattern,) = read({"app.log": "".join(lines)}).patterns
    assert pattern.count == pytest.approx(5000, rel=0.01)
    assert pattern.first.line == 1
    assert len(pattern.times) <= bundle_summary.MAX_TIMES


def test_chatter_is_forgotten_but_not_an_error(read, monkeypatch):
    monkeypatch.setattr(bundle_summary, "MAX_PATTERNS", 10)
    chatter = "".join(f"{stamp(1)} INFO hello {'z' * n}\n" for n in range(100))
    patterns = read({"app.log": f"{stamp(0)} ERROR lost\n{chatter}"}).patterns
    assert len(patterns) <= 11
    assert [p.first.line for p in patterns if p.severity is LogLevel.ERROR] == [1]


@pytest.mark.parametrize("name", ["pages.log", "config-service.log", "status/api.log"])
def test_a_services_log_is_a_log_whatever_its_name(read, name):
    found = read({name: log("lost")})
    assert any("lost" in pattern.first.text for pattern in found.patterns)
    assert not any(found.passages[role] for role in Role)


def test_the_alert_began_today_though_its_file_lists_older_ones(read):
    found = read({"alerts.txt": f"started: {stamp(-9000)}\n{ALERT}resolved: {stamp(50)}\n"})
    assert found.alerted == at(6).timestamp()


def test_in_a_log_that_never_repeats_chatter_is_sampled_but_no_error_or_deploy(read, monkeypatch):
    monkeypatch.setattr(log_entries, "MAX_SHAPES", 10)
    terms = ("".join(letters) for letters in product("wxyz", repeat=5))
    chatter = "".join(f"{stamp(1)} INFO search for {term}\n" for term in terms)
    rare = ["ERROR search for it failed", "INFO search for it: KeyError", "INFO search for deploy"]
    found = read({"app.log": chatter + "".join(f"{stamp(2)} {line}\n" for line in rare)})
    assert len(found.patterns) < 600
    assert set(rare) <= {pattern.first.text[21:] for pattern in found.patterns}
