"""Every traceback format, through every kind of collector.

The files in `tracebacks/` are what each runtime, formatter and tracker SDK printed for a made-up
program that fails in `shop/rates`, called from `shop/quotes`. Only folder names were changed, and
the trackers' events lost their local variables and host details.
"""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from incidents.replay.investigators.evidence.bundle_summary import read_bundle
from incidents.replay.investigators.evidence.frames import Frame, find_frames
from tests.support.evidence import NOON, at, log, stamp
from tests.support.replay import commit, git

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
    "logfmt.log": each_line(
        lambda n, line: f"time={stamp(n)} stream=stderr msg={json.dumps(line, ensure_ascii=False)}"
    ),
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


@pytest.mark.parametrize(
    ("text", "frame"),
    [
        ("\tat a.Db.read(Db.java:3) ~[db-1.0.jar!/:na]", ("a/Db.java", 3, "read")),
        ("\tat a.Db.lambda$read$0(Db.java:3)", ("a/Db.java", 3, "read")),
        ("\tat a.DbKt.read(Db.kt:3)", ("a/Db.kt", 3, "read")),
        ("\tat a.Db$.$anonfun$read$1(Db.scala:3)", ("a/Db.scala", 3, "read")),
        (" W/System.err:     at a.Db.read(Db.java:3)", ("a/Db.java", 3, "read")),
        ("   at Shop.Db.Read(String key)", ("Shop/Db.cs", None, "Read")),
        ("   at Shop.Db.<Read>d__4.MoveNext()", ("Shop/Db.cs", None, "Read")),
        (r"   at Shop.Db.Read() in C:\My App\Db.cs:line 3", ("C:/My App/Db.cs", 3, "Read")),
        ("    at read (/app/(shop)/[id]/db.ts:3:9)", ("/app/(shop)/[id]/db.ts", 3, "read")),
        ("db (2.2.0) lib/db.rb:3:in `read'", ("gems/db/lib/db.rb", 3, "read")),
        ("[object] (Error(code: 0): lost at /app/Db.php:3)", ("/app/Db.php", 3, "")),
        ("PHP   2. read() /app/db.php:3", ("/app/db.php", 3, "")),
        ("    (db 0.1.0) lib/db.ex:3: anonymous fn/1 in Db.read/2", ("lib/db.ex", 3, "read")),
        ("thread 'main' panicked at 'lost', src/db.rs:3:5", ("src/db.rs", 3, "")),
        ("#1  0x0000555555555171 in read (key=0x0) at src/db.c:3", ("src/db.c", 3, "read")),
        (" -> shop.(*Db).read\n ->   /app/db.go:3", ("/app/db.go", 3, "read")),
    ],
)
def test_other_formatters_frames(text, frame):
    assert find_frames(text) == [Frame(*frame)]


@pytest.mark.parametrize(
    "error",
    [
        {"thrown": {"name": "a.Lost", "extendedStackTrace": [
            {"class": "shop.Rates", "method": "rate", "file": "Rates.java", "line": 2},
            {"class": "shop.Quotes", "method": "quote", "file": "Quotes.java", "line": 2},
        ]}},
        {"stack": [
            {"func": "rate", "line": "2", "source": "shop/rates.go"},
            {"func": "quote", "line": "2", "source": "shop/quotes.go"},
        ]},
        {"exception": {"file": "/app/shop/rates.php:2", "trace": ["/app/shop/quotes.php:2"]}},
        {"err": {"stack": ["Error", "at rate (/shop/rates.js:2:1)", "at /shop/quotes.js:2:1"]}},
    ],
    ids=["log4j", "zerolog", "monolog", "list-of-lines"],
)  # fmt: skip
def test_a_loggers_structured_frames(tmp_path, error):
    record = {"time": stamp(0), "level": "error", "message": "failed"} | error
    (passage,) = read(tmp_path, "app.log", f"{json.dumps(record)}\n" * 2)
    assert ours(find_frames(passage.text)) == ["rates", "quotes"]


@pytest.mark.parametrize("name", ["event.json", "alert.json"])
def test_a_trackers_event_keeps_its_time_among_its_metadata(tmp_path, name):
    crumbs = {"values": [{"timestamp": stamp(-9), "message": "query"}]}
    event = {"modules": {f"lib{n}": "1.0" for n in range(500)}, "breadcrumbs": crumbs}
    event |= json.loads(SAMPLES["sentry.json"]) | {"timestamp": stamp(3)}
    (passage,) = read(tmp_path, name, json.dumps(event, indent=2))
    assert ours(find_frames(passage.text)) == ["rates", "quotes"]
    assert passage.time == at(3).timestamp()


def test_a_wrapper_may_keep_the_line_under_any_key(tmp_path):
    lines = ({"t": stamp(0), "zeile": line} for line in SAMPLES["java.txt"].splitlines())
    (passage,) = read(tmp_path, "app.log", "\n".join(map(json.dumps, lines)))
    assert ours(find_frames(passage.text)) == ["rates", "quotes"]


def test_a_path_that_rich_wrapped_is_joined(tmp_path):
    text = SAMPLES["python-rich.txt"].replace("shop/rates.py", "shop/ra │\n│ tes.py")
    (passage,) = read(tmp_path, "app.log", text)
    assert ours(find_frames(passage.text)) == ["rates", "quotes"]


def test_an_error_that_names_a_frame_is_an_entry_of_its_own(tmp_path):
    text = f"{stamp(0)} INFO served\n{stamp(1)} ERROR lost at /app/db.rb:3:in `read'\n"
    assert len(read(tmp_path, "app.log", text)) == 2


@pytest.mark.parametrize("sample", sorted(SAMPLES))
def test_each_sample_leads_to_the_file_that_failed(explain, tmp_path, sample):
    name = re.search(r"(?i)\brates\.[a-z]{2,4}(?=[:\"])", SAMPLES[sample])[0]
    git(tmp_path, "init", "--quiet", "--template=", "one")
    files = [f"shop/{name}", f"shop/{name.replace('Rates', 'Quotes').replace('rates', 'quotes')}"]
    commit(tmp_path / "one", "Start", dict.fromkeys(files, "first\nsecond\n"))
    undated = re.sub(r"^20[\d/:.+ -]+", "", SAMPLES[sample].rstrip())
    report = explain({"app.log": log(f"failed\n{undated}")}, tmp_path / "one")
    assert (report.outcome, report.files[0].path) == ("DIAGNOSED", files[0])
