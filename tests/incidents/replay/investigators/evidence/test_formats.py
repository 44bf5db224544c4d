"""Every traceback format, through every kind of collector.

The files in `tracebacks/` are what each runtime, formatter and tracker SDK printed for a made-up
program that fails in `shop/rates`, called from `shop/quotes`. Only folder names were changed, and
the trackers' events lost their local variables and host details.
"""

import csv
import io
import json
from pathlib import Path

import pytest

from incidents.replay.investigators.evidence.bundle_summary import read_bundle
from incidents.replay.investigators.evidence.frames import find_frames
from tests.support.evidence import NOON, at, stamp

SAMPLES = {path.name: path.read_text() for path in Path(__file__).parent.glob("tracebacks/*")}
MESSAGES = {
    "cpp": "SEGV",
    "csharp": "NullReferenceException",
    "elixir": "key :pence not found",
    "go": "nil pointer",
    "java": "NullPointerException",
    "node": "reading 'pence'",
    "php": "no rate",
    "ruby": "undefined method",
    "rust": "on a `None` value",
}


def each_line(form):
    return lambda lines: "".join(f"{form(n, line)}\n" for n, line in lines)


def as_csv(lines):
    table = io.StringIO()
    csv.writer(table).writerows(
        [("Date", "Host", "Content"), *((stamp(n), "a", t) for n, t in lines)]
    )
    return table.getvalue()


def millis(minutes):
    return int(at(minutes).timestamp() * 1000)


COLLECTORS = {
    "none.log": each_line(lambda n, line: line),
    "stern.log": each_line(lambda n, line: f"shop-7d9f-x2k web {stamp(n)} {line}"),
    "untimed.log": each_line(lambda n, line: f"shop-7d9f-x2k web {line}"),
    "compose.log": each_line(lambda n, line: f"web-1  | {line}"),
    "heroku.log": each_line(lambda n, line: f"{stamp(n)} app[web.1]: {line}"),
    "fly.log": each_line(lambda n, line: f"{stamp(n)} app[e1d3] lhr [info] {line}"),
    "aws.log": each_line(lambda n, line: f"{stamp(n)} ecs/shop/0f3a9c {line}"),
    "actions.log": each_line(lambda n, line: f"run\tStart the shop\t{stamp(n)} {line}"),
    "docker.log": each_line(lambda n, line: json.dumps({"log": f"{line}\n", "time": stamp(n)})),
    "fluent.log": each_line(
        lambda n, line: json.dumps(
            {"kubernetes": {"pod": "a"}, "@timestamp": stamp(n), "message": line}
        )
    ),
    "google.json": lambda lines: json.dumps(
        [{"textPayload": line, "timestamp": stamp(n)} for n, line in lines], indent=2
    ),
    "cloudwatch.json": lambda lines: json.dumps(
        {"events": [{"timestamp": millis(n), "message": line} for n, line in lines]}
    ),
    "loki.json": lambda lines: json.dumps(
        {"data": {"result": [{"values": [[f"{millis(n)}000000", line] for n, line in lines]}]}}
    ),
    "export.csv": as_csv,
}


def read(folder, name, text):
    (folder / name).write_text(text)
    return [pattern.first for pattern in read_bundle(folder, NOON.timestamp()).patterns]


def ours(frames):
    """The names of the shop's files in `frames`, in order."""
    names = (Path(frame.path).stem.lower() for frame in frames if "shop/" in frame.path)
    return list(dict.fromkeys(names))


@pytest.mark.parametrize("sample", sorted(SAMPLES))
@pytest.mark.parametrize("collector", COLLECTORS)
def test_a_traceback_keeps_its_frames_and_message_in_any_collector(tmp_path, sample, collector):
    lines = [(0, f"{stamp(0)} INFO opened"), (1, f"{stamp(1)} ERROR failed")]
    lines += [(1, line) for line in SAMPLES[sample].splitlines()]
    lines += [(2, f"{stamp(2)} INFO served"), (3, f"{stamp(3)} INFO closed")]
    passages = read(tmp_path, collector, COLLECTORS[collector](lines))
    message = MESSAGES.get(Path(sample).stem.split("-")[0], "KeyError")
    whole = [p for p in passages if ours(find_frames(p.text))[:2] == ["rates", "quotes"]]
    assert [message in passage.message for passage in whole] == [True]
    assert "opened" not in whole[0].text
    assert "served" not in whole[0].text
