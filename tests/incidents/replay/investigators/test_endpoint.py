"""Only parsing: nothing here makes a request."""

import sys

import pytest

from incidents.replay.investigators.endpoint import parse_endpoint
from incidents.replay.investigators.options import InvestigatorOptions, choose_investigator
from pilots.lib.errors import UsageError


@pytest.mark.parametrize(
    ("model", "url", "leaves"),
    [
        ("qwen3:8b", "http://localhost:11434/v1", False),
        ("anthropic:m", "http://127.0.0.2:1", False),
        ("cloudy-7b", "http://[::1]:1/v1", False),
        ("gpt-oss:120b-cloud", "http://localhost:11434/v1", True),
        ("glm:Cloud", "http://localhost:11434/v1", True),
        ("m", "http://localhost.example/v1", True),
        ("m", "http://127.0.0.1.example/v1", True),
        ("m", "http://192.0.2.1/v1", True),
        ("openai:m", "", True),
        ("anthropic:m", "", True),
    ],
)
def test_only_a_loopback_model_that_is_not_relayed_stays_here(model, url, leaves):
    assert bool(parse_endpoint(model, url, "").leaves_machine) is leaves


def test_a_colon_in_a_models_name_is_no_protocol():
    endpoint = parse_endpoint("qwen3:8b", "http://localhost:1/v1/", "hush")
    assert (endpoint.protocol, endpoint.model) == ("openai", "qwen3:8b")
    assert "hush" not in repr(endpoint)


@pytest.mark.parametrize(
    ("model", "url", "fault"),
    [
        ("", "http://localhost:1", "needs --model"),
        ("m", "", "needs --base-url"),
        ("m", "localhost:1", "must be a URL"),
        ("m", "http://localhost:port", "not a valid URL"),
        ("m", "http://localhost@model.example", "no user"),
        ("m", "http://model.example", "must start with https://"),
    ],
)
def test_a_bad_endpoint_is_refused(model, url, fault):
    with pytest.raises(UsageError, match=fault):
        parse_endpoint(model, url, "key")


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "incidents.replay.investigators.model", raising=False)
    monkeypatch.setitem(sys.modules, "httpx2", None)
    with pytest.raises(UsageError, match=r"needs httpx2: `pip install '\.\[model\]'`"):
        choose_investigator(
            InvestigatorOptions(model="m", base_url="http://127.0.0.1:9"),
            api_key="",
            unnamed=[],
            hidden=[],
        )
