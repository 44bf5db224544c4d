import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilots.policy.schema import parse_policy
from pilots.policy.verdict import STRICTEST_FIRST, PullFacts, decide

BLOCK, REQUIRE, APPROVE = STRICTEST_FIRST
ACTIONS = {
    BLOCK: {"block": True},
    REQUIRE: {"require": {"humans": 2}},
    APPROVE: {"approve": "auto"},
}
STARTERS = Path(__file__).parents[3] / "docs" / "pilots"


def policy(*rules, default=REQUIRE, **keys):
    named = [
        {"name": f"rule {n}", "match": match, **ACTIONS[outcome]}
        for n, (outcome, match) in enumerate(rules)
    ]
    return parse_policy(
        json.dumps({"version": 1, "default": ACTIONS[default], "rules": named, **keys})
    )


def facts(*paths, **changed):
    known = PullFacts(paths, True, 10, len(paths), "logic", "human", agents=[], labels=[])
    return replace(known, **changed)


@pytest.mark.parametrize(
    ("match", "holds", "fails"),
    [
        ({"risk": ["Trivial", "sensitive"]}, facts("a", risk="trivial"), facts("a")),
        ({"paths": "*.sql"}, facts("a", "db/b.sql"), facts("a")),
        ({"only_paths": ["docs/", "*.md"]}, facts("docs/a", "b.md"), facts("docs/a", "b")),
        ({"only_paths": "docs/"}, facts("docs/a"), facts()),
        ({"author": "agent"}, facts("a", author="agent"), facts("a")),
        ({"agent": "Codex"}, facts("a", agents=["CODEX"]), facts("a", agents=["aider"])),
        ({"labels": ["WIP", "hold"]}, facts("a", labels=["bug", "Wip"]), facts("a")),
        ({"size": {"min_lines": 10}}, facts("a"), facts("a", lines=9)),
        ({"size": {"max_lines": 0}}, facts("a", lines=0), facts("a", lines=1)),
        ({"size": {"min_files": 2, "max_files": 2}}, facts("a", "b"), facts("a", "b", "c")),
        ({"paths": "a", "labels": "x"}, facts("a", labels=["x"]), facts("b", labels=["x"])),
    ],
)
def test_a_rule_applies_when_all_its_keys_hold(match, holds, fails):
    blocking = policy((BLOCK, match))
    assert (decide(blocking, holds), decide(blocking, fails)) == (BLOCK, REQUIRE)


def test_block_beats_require_which_beats_approve():
    rules = policy(
        (APPROVE, {"only_paths": "*"}), (REQUIRE, {"paths": "r"}), (BLOCK, {"paths": "b"})
    )
    outcomes = [decide(rules, facts(*paths)) for paths in ("a", "ar", "arb")]
    assert outcomes == [APPROVE, REQUIRE, BLOCK]


def test_with_no_default_one_review_is_required():
    assert decide(parse_policy("version: 1"), facts("a")) == REQUIRE


def test_a_sensitive_path_overrules_the_cards_risk():
    rules = policy(
        (APPROVE, {"risk": "trivial"}), (BLOCK, {"risk": "sensitive"}), sensitive_paths=["pay/"]
    )
    assert decide(rules, facts("a", risk="trivial")) == APPROVE
    assert decide(rules, facts("a", "pay/b", risk="trivial")) == BLOCK


def test_an_unknown_fact_matches_a_rule_that_blocks_and_none_that_approves():
    unknown = facts("a", risk=None)
    assert decide(policy((BLOCK, {"risk": "sensitive"})), unknown) == BLOCK
    assert decide(policy((APPROVE, {"risk": "trivial"})), unknown) == REQUIRE


@pytest.mark.parametrize("change", [facts("graft.yaml"), facts("a", all_paths=False)])
def test_what_may_change_the_policy_is_never_approved(change):
    assert decide(policy((APPROVE, {"size": {"max_lines": 99}})), change) == REQUIRE
    assert decide(policy(default=APPROVE), change) == REQUIRE


globs = st.sampled_from(["docs/", "*.py", "pay/", "*"])
safe_keys = {
    "risk": st.sampled_from(["trivial", "logic", "sensitive"]),
    "only_paths": globs,
    "size": st.sampled_from([{"max_lines": 10}, {"min_files": 2}]),
}
other_keys = {
    "paths": globs,
    "author": st.sampled_from(["agent", "human"]),
    "agent": st.just("codex"),
    "labels": st.just("hold"),
}


def matches_of(keys):
    chosen = st.sets(st.sampled_from(list(keys)), min_size=1, max_size=2)
    return chosen.flatmap(lambda names: st.fixed_dictionaries({n: keys[n] for n in sorted(names)}))


any_rules = st.lists(
    st.tuples(st.just(APPROVE), matches_of(safe_keys))
    | st.tuples(st.sampled_from([BLOCK, REQUIRE]), matches_of(safe_keys | other_keys)),
    max_size=4,
)
any_facts = st.builds(
    lambda paths, **known: facts(*paths, **known),
    st.lists(st.sampled_from(["docs/a", "b.py", "pay/c.py", "graft.yaml"]), unique=True),
    lines=st.sampled_from([1, 99]),
    risk=safe_keys["risk"],
    author=other_keys["author"],
    agents=st.sampled_from([[], ["codex"]]),
    labels=st.sampled_from([[], ["hold"]]),
)


@given(any_rules, st.sampled_from(STRICTEST_FIRST), any_facts)
def test_an_unknown_fact_never_loosens(rules, default, known):
    rules = policy(*rules, default=default, sensitive_paths=["pay/"])
    vaguer = [
        *(replace(known, **{fact: None}) for fact in ("lines", "risk", "author", "agents")),
        replace(known, files=None, labels=None),
        replace(known, paths=known.paths[:1], all_paths=False),
    ]
    loosest = max(STRICTEST_FIRST.index(decide(rules, facts)) for facts in vaguer)
    assert loosest <= STRICTEST_FIRST.index(decide(rules, known))


@given(any_rules, any_facts)
def test_the_order_of_rules_does_not_matter(rules, known):
    assert decide(policy(*rules), known) == decide(policy(*reversed(rules)), known)


@pytest.mark.parametrize("kind", ["service", "platform", "library"])
def test_each_starter_approves_prose_even_with_no_card(graft, kind):
    path = STARTERS / f"graft.{kind}.yaml"
    result = graft("graft_policy_check", path)
    assert (result.code, result.err) == (0, "")
    starter = parse_policy(path.read_text())
    assert decide(starter, facts("README.md", "docs/img/a.png", risk=None)) == APPROVE
    for other in ("docs/conf.py", "AGENTS.md", ".github/x.md", "graft.yaml"):
        assert decide(starter, facts("README.md", other, risk=None)) == REQUIRE


@pytest.mark.parametrize(
    ("kind", "change", "outcome"),
    [
        ("service", facts("app/view.py", risk="trivial"), APPROVE),
        ("service", facts("app/view.py", risk="trivial", lines=51), REQUIRE),
        ("service", facts("app/billing/tax.py", risk="trivial"), REQUIRE),
        ("service", facts("certs/server.key", risk="trivial"), BLOCK),
        ("platform", facts("modules/vpc.tf", risk="trivial"), REQUIRE),
        ("platform", facts("runbooks/failover.md"), REQUIRE),
        ("platform", facts("envs/prod/terraform.tfstate"), BLOCK),
        ("platform", facts("modules/vpc.tf", author="agent", lines=2000), BLOCK),
        ("library", facts("tests/test_a.py", risk="trivial"), APPROVE),
        ("library", facts("src/a.py", risk="trivial"), REQUIRE),
        ("library", facts("pyproject.toml", risk="trivial"), REQUIRE),
        ("library", facts("CHANGELOG.md", labels=["breaking"]), REQUIRE),
    ],
)
def test_each_starter_guards_what_its_kind_of_repository_cannot_risk(kind, change, outcome):
    assert decide(parse_policy((STARTERS / f"graft.{kind}.yaml").read_text()), change) == outcome
