"""Evaluate a policy on a pull request. Pure functions.

Each test is True, False, or None if its fact is unknown. None never makes a verdict more lenient.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from pilots.models.cards import PolicyOutcome
from pilots.models.changes import AuthorKind
from pilots.policy.globs import matches
from pilots.policy.schema import POLICY_PATH, Match, Policy, Risk

STRICTEST_FIRST = (
    PolicyOutcome.WOULD_BLOCK,
    PolicyOutcome.WOULD_REQUIRE,
    PolicyOutcome.WOULD_APPROVE,
)


@dataclass(frozen=True)
class PullFacts:
    """What is known of a pull request. None is unknown."""

    paths: Collection[str] = ()
    """Includes both names of a renamed file."""
    all_paths: bool = False
    """Whether `paths` is complete. GitHub lists at most 3,000 files."""
    lines: int | None = None
    files: int | None = None
    risk: Risk | None = None
    author: AuthorKind | None = None
    agents: Collection[str] | None = None
    labels: Collection[str] | None = None


def decide(policy: Policy, facts: PullFacts) -> PolicyOutcome:
    """Block beats require, which beats approve. The default applies when no rule matches."""
    risk = _risk(policy, facts)
    may_approve = facts.all_paths and POLICY_PATH not in facts.paths
    certain, possible = set(), set()
    for rule in policy.rules:
        tests = set(_tests(rule.match, facts, risk))
        if tests == {True} and (may_approve or not rule.approve):
            certain.add(rule.outcome)
        elif False not in tests and not rule.approve:
            possible.add(rule.outcome)
    # A rule that might match can make the outcome stricter, but never replaces the default.
    outcome = min((certain or {policy.default.outcome}) | possible, key=STRICTEST_FIRST.index)
    if outcome == PolicyOutcome.WOULD_APPROVE and not may_approve:
        return PolicyOutcome.WOULD_REQUIRE
    return outcome


def _risk(policy: Policy, facts: PullFacts) -> Risk | None:
    if not policy.sensitive_paths or facts.risk == Risk.SENSITIVE:
        return facts.risk
    touched = _any_path(policy.sensitive_paths, facts)
    if touched is None:
        return None
    return Risk.SENSITIVE if touched else facts.risk


def _tests(match: Match, facts: PullFacts, risk: Risk | None) -> Iterator[bool | None]:
    if match.risk:
        yield None if risk is None else risk in match.risk
    if match.paths:
        yield _any_path(match.paths, facts)
    if match.only_paths:
        yield _every_path(match.only_paths, facts)
    if match.author:
        yield None if facts.author is None else facts.author == match.author
    if match.agent:
        yield _any_word(match.agent, facts.agents)
    if match.labels:
        yield _any_word(match.labels, facts.labels)
    if size := match.size:
        yield _within(facts.lines, size.min_lines, size.max_lines)
        yield _within(facts.files, size.min_files, size.max_files)


def _any_path(globs: Sequence[str], facts: PullFacts) -> bool | None:
    if any(matches(globs, path) for path in facts.paths):
        return True
    return False if facts.all_paths else None


def _every_path(globs: Sequence[str], facts: PullFacts) -> bool | None:
    if not all(matches(globs, path) for path in facts.paths):
        return False
    return bool(facts.paths) if facts.all_paths else None


def _any_word(wanted: Collection[str], words: Collection[str] | None) -> bool | None:
    return None if words is None else any(word.lower() in wanted for word in words)


def _within(amount: int | None, least: int | None, most: int | None) -> bool | None:
    if least is None and most is None:
        return True
    if amount is None:
        return None
    return (least or 0) <= amount and (most is None or amount <= most)
