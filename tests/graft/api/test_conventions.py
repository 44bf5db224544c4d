"""What holds for every route: errors, paging and the documentation."""

import re

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from tests.support import rows
from tests.support.api import Call, Caller, add_team, calls, error, routes, share


@pytest.mark.parametrize(
    ("method", "path", "body", "code", "cause"),
    [
        ("GET", "/nowhere", None, "not_found", "not found"),
        ("POST", "/jobs/", None, "not_found", "not found"),
        ("GET", "/jobs/7", None, "not_found", "unknown job 7"),
        ("GET", f"/jobs/{2**63}", None, "invalid", "id must be less than"),
        ("GET", "/incidents/7", None, "invalid", "id must be a valid UUID"),
        ("DELETE", "/jobs", None, "method_not_allowed", "method not allowed"),
        ("POST", "/incidents", None, "invalid", "body is required"),
        ("POST", "/incidents", [], "invalid", "body must hold keys and values"),
        ("POST", "/baseline-runs", {}, "invalid", "repository is required (and 2 more)"),
        ("POST", "/policy/check", {"text": "", "txt": 1}, "invalid", "unknown key txt"),
        ("POST", "/policy/check", b'{"text": "", "text": ""}', "bad_request", "'text' is repeated"),
        ("POST", "/policy/check", b'{"a": [{"b": 1, "b": 1}]}', "bad_request", "'b' is repeated"),
        ("POST", "/policy/check", b"{", "bad_request", "not JSON in UTF-8: EOF"),
        ("POST", "/policy/check", b"[" * 100_000, "bad_request", "recursion limit"),
        ("POST", "/policy/check", b'{"text": NaN}', "bad_request", "not JSON"),
        ("POST", "/policy/check", b'{"text": "\xff"}', "bad_request", "not JSON"),
        ("POST", "/policy/check", b'{"text": "\\ud800"}', "bad_request", "not JSON"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_errors_have_one_shape(operator, method, path, body, code, cause):
    response = operator.send(method, path, body)
    failure = response.json()["error"]
    assert (list(failure), failure["code"]) == (["code", "message", "problems"], code)
    assert cause in failure["message"]
    assert int(response["Content-Length"]) == len(response.content)


def test_a_body_may_start_with_a_byte_order_mark(operator):
    assert operator.post("/policy/check", b'\xef\xbb\xbf{"text": "version: 1"}').json()["valid"]


@pytest.mark.parametrize(
    ("fault", "status", "code"),
    [(ValueError, 500, "server_error"), (OperationalError, 503, "try_again")],
)
def test_a_failure_of_ours_tells_nothing_of_its_cause(
    acme, operator, monkeypatch, fault, status, code
):
    def fail(team):
        raise fault("a private detail")

    monkeypatch.setattr("graft.api.routes.teams.diagnose", fail)
    operator.client.raise_request_exception = False
    response = operator.get("/installations/1/doctor")
    assert (response.status_code, response.json()["error"]["code"]) == (status, code)
    assert "private" not in response.text


def test_no_route_ignores_a_query_parameter(acme, operator):
    bot = Caller("ingest", team=1)
    for call in calls(acme):
        call.query = call.query | {"dryRun": "true"}
        status, message = error((bot if call.needs == "ingest" else operator).call(call))
        assert (status, "unknown query parameter 'dryRun'" in message) == (422, True), call


def test_following_next_gives_each_item_once_and_keeps_the_filter(acme, operator):
    add_team(2)
    rows.load(*(rows.repository(100 + n, 1, "acme/same") for n in range(4)))
    pages = [operator.get("/repositories", installation=1, limit=2).json()]
    while pages[-1]["next"]:
        pages.append(operator.client.get(pages[-1]["next"]).json())
    assert [[item["id"] for item in page["items"]] for page in pages] == [
        [10, 100],
        [101, 102],
        [103],
    ]
    assert {page["count"] for page in pages} == {5}
    assert operator.get("/repositories", offset=99).json() == {
        "items": [],
        "count": 6,
        "next": None,
    }
    assert operator.get("/repositories", limit=501).status_code == 422


def test_urls_start_with_the_public_one(acme, operator, settings):
    settings.GRAFT_PUBLIC_URL = "https://graft.example.com"
    job = operator.get(f"/jobs/{acme.job}").json()
    assert job["url"] == f"https://graft.example.com/api/v1/jobs/{acme.job}"


def test_a_list_takes_no_more_queries_as_it_grows(acme, operator):
    def queries(route):
        with CaptureQueriesContext(connection) as made:
            assert operator.call(Call(route, "read", key=1)).status_code == 200
        return len(made)

    lists = [route for route in routes() if route.startswith("list_")]
    operator.get("/jobs")  # a token's first use is noted
    before = {route: queries(route) for route in lists}
    add_team(2)
    share()
    assert {route: queries(route) for route in lists} == before


def test_the_documentation_needs_no_token_and_loads_nothing_from_elsewhere(client):
    page = client.get("/api/v1/", follow=True).text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert any(link.endswith(".js") for link in links)
    assert "//" not in page
    for link in [*links, "/api/v1/openapi.json"]:
        assert client.get(link).status_code == 200, link
