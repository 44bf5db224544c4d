"""GitHub's published schema and sample payloads, from npm's `@octokit` packages."""

import functools
import os

import graphql
import pytest

from tests.support.processes import ROOT

PACKAGES = ROOT / ".cache/npm/node_modules/@octokit"


def published_file(name):
    """Skips the test where the package is not installed. In CI that is a failure."""
    if not (PACKAGES / name).exists() and not os.environ.get("CI"):
        pytest.skip(f"@octokit/{name} is not installed")
    return PACKAGES / name


@functools.cache
def published_schema():
    # It defines a field or two twice, which only the validation of the schema itself minds.
    text = published_file("graphql-schema/schema.graphql").read_text()
    return graphql.build_schema(text, assume_valid=True, no_location=True)


def schema_mistakes(queries):
    """What GitHub would reject in these queries: `assert schema_mistakes(github.queries) == []`."""
    assert queries
    found = (graphql.validate(published_schema(), graphql.parse(query)) for query in queries)
    return [mistake.message for mistakes in found for mistake in mistakes]
