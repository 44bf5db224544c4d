import gzip
import json

import pytest

from incidents.replay.investigators.endpoint import VENDOR_URLS, parse_endpoint
from tests.support.model_server import SILENCE, ModelServer, Raw
from tests.support.replay import CAUSE, KNOWN, NAME, RIGHT, add_incident, write

FILE = [("file_report", RIGHT)]
BUSY = Raw(429, headers={"retry-after-ms": "1"})


@pytest.fixture(params=["openai", "responses", "anthropic"])
def server(request, monkeypatch):
    with ModelServer(request.param) as running:
        if request.param == "responses":  # the stand-in plays OpenAI's own host
            monkeypatch.setitem(VENDOR_URLS, "openai", running.url)
        yield running


@pytest.fixture
def ask(graft, service, pack, server):
    """Replay with a model that follows the script, and return the first incident's result."""

    def run(*script, flags=(), model="made-up"):
        vendor = "anthropic" if server.protocol == "anthropic" else "openai"
        server.script = script
        result = graft(
            *("graft_pilot_run", pack, "--repository", service, "--format", "json", *flags),
            *("--model", f"{vendor}:{model}", "--base-url", server.url),
        )
        assert result.code == 0, result.err
        return result.json()["incidents"][0]

    return run


def test_it_starts_from_the_evidence_uses_tools_and_files(ask, server, pack):
    assert ask([("read", {"path": "src/money.py"})], FILE)["status"] == "matched"
    assert "A first pass by fixed rules" in server.requests[0]
    assert server.tool_results() == ["1: int(x)"]
    assert not [text for text in (NAME, CAUSE, str(pack)) if text in "".join(server.requests)]


def test_tokens_are_counted_over_every_request_and_attempt(ask):
    assert ask([("list", {})], FILE, flags=["--repeat", 2])["tokens"] == 3 * 2


@pytest.mark.parametrize("server", ["responses"], indirect=True)
def test_a_current_openai_model_gets_tools_and_nothing_is_stored_there(ask, server):
    assert ask([("list", {})], FILE, model="gpt-5.6")["status"] == "matched"
    request = json.loads(server.requests[-1])
    assert (request["store"], request["max_output_tokens"], len(request["tools"])) == (
        False,
        8192,
        7,
    )
    assert "made-up-thought" in server.requests[-1]


@pytest.mark.parametrize("server", ["openai"], indirect=True)
@pytest.mark.parametrize(
    ("model", "field"),
    [
        ("qwen3:8b", "max_tokens"),
        ("gpt-oss:20b", "max_tokens"),
        ("gpt-5.6", "max_completion_tokens"),
    ],
)
def test_the_token_cap_goes_in_the_field_that_the_server_reads(ask, server, model, field):
    assert ask(FILE, model=model)["status"] == "matched"
    request = json.loads(server.requests[0])
    assert {key: request[key] for key in request if key.startswith("max_")} == {field: 8192}


@pytest.mark.parametrize(
    ("url", "own"),
    [("", True), ("https://eu.api.openai.com/v1", True), ("https://api.openai.com.example", False)],
)
def test_openais_own_host_is_known_by_its_name(url, own):
    assert parse_endpoint("openai:made-up", url, "").is_openais_own == own


def test_nothing_is_remembered_between_incidents(ask, server, pack):
    add_incident(pack, "second")
    ask(FILE)
    assert server.requests == [server.requests[0]] * 2


def test_malformed_calls_and_outside_paths_get_errors(ask, server, pack):
    calls = [
        ("read", '{"path": '),
        ("read", {"path": 7}),
        ("shell", {}),
        ("read", {"path": str(pack / NAME / "known-cause.yaml")}),
    ]
    assert ask(calls, FILE)["status"] == "matched"
    assert [result[:6] for result in server.tool_results()] == ["error:"] * 4


@pytest.mark.parametrize(
    ("first", "complaint"),
    [("It rounds.", "without calling file_report"), ([("file_report", {})], "cause is required")],
)
def test_the_second_request_says_what_was_wrong(ask, server, first, complaint):
    assert ask(first, FILE)["status"] == "matched"
    assert complaint in server.requests[1]


def test_there_is_no_third_request(ask, server):
    assert ask("It rounds.")["status"] == "no_report"
    assert len(server.requests) == 2


def test_a_loop_that_never_ends_is_stopped(ask, server):
    result = ask([("list", {})])
    assert result["status"] == "no_report"
    assert "used all its turns" in result["reason"]
    assert len(server.requests) == 30 + 3


def test_a_429_is_waited_out(ask):
    assert ask(BUSY, BUSY, FILE)["status"] == "matched"


def test_a_server_that_never_serves_means_not_run(ask, server):
    result = ask(BUSY)
    assert (result["status"], len(server.requests)) == ("not_run", 5)
    assert "answered 429" in result["reason"]


def test_a_server_that_fails_part_way_means_no_report(ask):
    result = ask([("list", {})], Raw(400))
    assert result["status"] == "no_report"
    assert "answered 400" in result["reason"]


@pytest.mark.parametrize("body", ["<html>", "{}"])
def test_an_answer_in_no_protocol_means_not_run(ask, body):
    assert ask(Raw(200, body))["status"] == "not_run"


def test_the_time_limit_ends_a_silent_server(ask):
    assert "time limit" in ask(SILENCE, flags=["--timeout", "0.5"])["reason"]


def test_loopback_is_reached_by_no_proxy_and_no_redirect(ask, server, monkeypatch):
    with ModelServer(server.protocol) as other:
        other.script = [FILE]
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        result = ask(Raw(307, headers={"Location": other.url}))
    assert (result["status"], len(server.requests), other.requests) == ("not_run", 1, [])


def test_only_grafts_own_key_is_sent(ask, server, settings, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(name, "someone-elses")
    ask(FILE)
    settings.GRAFT_MODEL_API_KEY = "our-key"
    ask(FILE)
    assert "someone-elses" not in "".join(map(str, server.headers))
    assert "our-key" in str(server.headers[1])


def test_no_masked_value_is_in_any_request(ask, server, pack, settings):
    settings.GRAFT_INCIDENT_MASK = True
    write(pack, {"identifiers.json": json.dumps({"co": ["Initech", "Speed up"]})})
    line = "ERROR Initech pat@example.com 192.0.2.9 password=hunter2\n"
    add_incident(
        pack,
        known=KNOWN.replace("money.py", "initech/api.py"),
        bundle={"initech.log": line, "old.log.gz": gzip.compress(line.encode())},
    )
    path = "src/[[CO_1]]/api.py"
    calls = [
        ("list", {"path": "src"}),
        ("read", {"path": path}),
        ("read", {"path": "graft-evidence/[[CO_1]].log"}),
        ("search", {"text": "e"}),
        ("log", {}),
        ("diff", {"since": "v1"}),
        ("blame", {"path": path}),
        ("blame", {"path": "src/[[CO_1]]/missing.py"}),
    ]
    report = [("file_report", RIGHT | {"files": [{"path": path}]})]
    assert ask(calls, report, flags=["--hosted"])["status"] == "matched"
    assert [result.startswith("error") for result in server.tool_results()] == [False] * 7 + [True]
    sent = "".join(server.requests).lower()
    values = ["initech", "speed up", "pat@example", "192.0.2.9", "hunter2"]
    assert [value for value in values if value in sent] == []


def test_a_relayed_model_is_refused_before_any_request(graft, service, pack, server):
    result = graft(
        *("graft_pilot_run", pack, "--repository", service),
        *("--model", "big:cloud", "--base-url", server.url),
    )
    assert (result.code, server.requests) == (2, [])
    assert "needs --hosted and GRAFT_INCIDENT_MASK=true and an identifier" in result.err
