"""A fault that is added to the GitHub stand-in needs a test in `test_remedies.py`."""

import ast
import inspect
import re

from pydantic.alias_generators import to_camel

from tests.graft.console import test_remedies
from tests.support.github import refusals, server
from tests.support.github.engine import schema
from tests.support.github.protocol import Reply
from tests.support.github.review_threads import start_thread
from tests.support.github.world import World

NO_FAULTS = {
    *("prefix", "url", "key_path", "tokens", "sleep", "app_key"),  # the server's own workings
    *("requests", "writes", "crashes", "faults", "waits", "points", "time_outs"),  # its logs
    *("world", "id", "account", "full_database_id", "title", "timeline", "pull", "repository"),
}


def replies():
    """The names of the ready-made replies, and of the functions that make one."""
    for module in (refusals, server):
        for name, value in vars(module).items():
            is_own_function = inspect.isfunction(value) and value.__module__ == module.__name__
            if isinstance(value, Reply) or is_own_function:
                yield name


def switches(github):
    """The attributes of the server and its things, but for those that GraphQL serves as data."""
    team = github.team()
    pull = team.repository().pull()
    yield from vars(github).keys() - vars(World())
    yield from vars(team)
    for node in (pull, start_thread(pull, github.bot("lint"))):
        fields = schema().type_map[node.typename].fields
        yield from (name for name in vars(node) if to_camel(name) not in fields)


def words_of_the_tests_that_end_healthy():
    for node in ast.parse(inspect.getsource(test_remedies)).body:
        if re.search(r"assert_healthy\(|assert_retry_mends\(|^REPLIES", code := ast.unparse(node)):
            yield from re.findall(r"\w+", code)


def test_each_fault_is_followed_to_a_healthy_team(github):
    faults = {name for name in (*replies(), *switches(github)) if name[0] != "_"} - NO_FAULTS

    assert {"HANG_UP", "primary_limit", "latency", "suspended", "too_heavy"} <= faults
    assert faults - set(words_of_the_tests_that_end_healthy()) == set()
