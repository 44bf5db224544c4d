"""No released route, parameter, key or code has gone, and old saved reports get each new key."""

import pytest
from django.test import Client

from gate.saved.upgrades import REPORT_UPGRADES, AddedKey
from tests.support.released import released_json

SAVED_REPORT = "/api/v1/gate/saved-reports/{id}"


def members(schema, document, path="", parents=()):
    """The path of each key under `schema`, and `path=code` for each code that it allows."""
    if reference := schema.get("$ref"):
        if reference not in parents:
            target = document["components"]["schemas"][reference.rpartition("/")[2]]
            yield from members(target, document, path, (*parents, reference))
        return
    for code in schema.get("enum", [schema["const"]] if "const" in schema else []):
        yield f"{path}={code}"
    for name, child in schema.get("properties", {}).items():
        key = f"{path}.{name}".removeprefix(".")
        yield key
        yield from members(child, document, key, parents)
    inner = [schema.get("items"), schema.get("additionalProperties")]
    for child in inner + [
        each for kind in ("anyOf", "oneOf", "allOf") for each in schema.get(kind, [])
    ]:
        if isinstance(child, dict):
            yield from members(child, document, path, parents)


def interface(document):
    """A line for each thing that a client may rely on."""
    for url, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {url}"
            yield route
            for parameter in operation.get("parameters", []):
                name = f"{route} {parameter['in']} {parameter['name']}"
                yield name
                yield from members(parameter["schema"], document, name)
            bodies = {"body": operation.get("requestBody", {}), **operation["responses"]}
            for part, body in bodies.items():
                for media_type, content in body.get("content", {}).items():
                    name = f"{route} {part} {media_type} $"
                    yield name
                    yield from members(content.get("schema", {}), document, name)


def required_parameters(document):
    return {
        (f"{method.upper()} {url}", parameter["name"])
        for url, operations in document["paths"].items()
        for method, operation in operations.items()
        for parameter in operation.get("parameters", [])
        if parameter.get("required")
    }


def report_keys(document):
    content = document["paths"][SAVED_REPORT]["get"]["responses"]["200"]["content"]
    found = members(content["application/json"]["schema"], document)
    return {key for key in found if "=" not in key}


@pytest.fixture(scope="module")
def today():
    return Client().get("/api/v1/openapi.json").json()


@pytest.fixture(scope="module")
def released():
    return released_json("openapi.json")


def test_nothing_released_has_gone(today, released):
    promised = set(interface(released))
    assert f"GET {SAVED_REPORT} 200 application/json $.warnings=sync_behind" in promised
    gone = sorted(promised - set(interface(today)))
    assert gone == [], "saved reports still hold a retired code, so keep it in its Literal"


def test_no_released_route_requires_a_new_parameter(today, released):
    routes = set(interface(released))
    added = required_parameters(today) - required_parameters(released)
    assert [(route, name) for route, name in added if route in routes] == []


def test_each_new_key_of_the_report_has_an_upgrade(today, released):
    old, new = report_keys(released), report_keys(today) - report_keys(released)
    upgraded = {step.path for step in REPORT_UPGRADES if isinstance(step, AddedKey)}
    # Keys inside a new key come with its value. Those of a new kind of reason need none.
    outermost = {key for key in new if key.rpartition(".")[0] in old | {""}}
    outermost.remove("saved")  # this comes from the row, not from the stored document
    missing = sorted(key for key in outermost - upgraded if not key.startswith("reasons."))
    assert missing == [], "append AddedKey(path, value in old reports) to gate/saved/upgrades.py"
    assert upgraded <= new
