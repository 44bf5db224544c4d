"""The schema of `graft.yaml`."""

from collections import Counter
from typing import Annotated, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from pilots.lib.database import Choice
from pilots.lib.strict_yaml import parse_yaml
from pilots.lib.validation import Count, Name, lowered
from pilots.models.cards import PolicyOutcome
from pilots.models.changes import AuthorKind
from pilots.policy.globs import check_glob

POLICY_PATH = "graft.yaml"
MAX_BYTES = 32 * 1024
APPROVING_KEYS = ("risk", "only_paths", "size")
"""An author controls the other facts, so no rule may approve by them."""

T = TypeVar("T")


class Risk(Choice):
    TRIVIAL = "trivial"
    LOGIC = "logic"
    SENSITIVE = "sensitive"


def _listed(value: object) -> object:
    return value if isinstance(value, list) else [value]


OneOrMore = Annotated[list[T], Field(min_length=1), BeforeValidator(_listed)]
Glob = Annotated[Name, AfterValidator(check_glob)]
Word = Annotated[Name, StringConstraints(to_lower=True)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _has_a_value(cls, value: object) -> object:
        # Treating an empty `only_paths:` as absent would make a rule approve too much.
        if value is None:
            raise ValueError("has no value")
        return value


class Size(Section):
    """Inclusive bounds. Lines are those added plus those deleted."""

    min_lines: Count | None = None
    max_lines: Count | None = None
    min_files: Count | None = None
    max_files: Count | None = None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("must set min_lines, max_lines, min_files or max_files")
        bounds = {
            "lines": (self.min_lines, self.max_lines),
            "files": (self.min_files, self.max_files),
        }
        for unit, (least, most) in bounds.items():
            if least is not None and most is not None and least > most:
                raise ValueError(f"has min_{unit} above max_{unit}")
        return self


class Match(Section):
    """Every key must hold. A list holds if any of its values does."""

    risk: OneOrMore[Risk] | None = None
    paths: OneOrMore[Glob] | None = None
    only_paths: OneOrMore[Glob] | None = None
    author: AuthorKind | None = None
    agent: OneOrMore[Word] | None = None
    labels: OneOrMore[Word] | None = None
    size: Size | None = None

    @model_validator(mode="after")
    def _has_a_key(self) -> Self:
        if not self.model_fields_set:
            raise ValueError("must have a key; use default for every pull request")
        return self


class Require(Section):
    humans: Annotated[Count, Field(ge=1)] = 1
    team: Name | None = None


class RuleAction(Section):
    approve: Annotated[Literal["auto"], BeforeValidator(lowered)] | None = None
    require: Require | None = None
    block: Annotated[Literal["true"], BeforeValidator(lowered)] | None = None

    @model_validator(mode="after")
    def _is_one_action(self) -> Self:
        if sum(map(bool, (self.approve, self.require, self.block))) != 1:
            raise ValueError("must have exactly one of approve, require and block")
        return self

    @property
    def outcome(self) -> PolicyOutcome:
        if self.block:
            return PolicyOutcome.WOULD_BLOCK
        return PolicyOutcome.WOULD_APPROVE if self.approve else PolicyOutcome.WOULD_REQUIRE


class Rule(RuleAction):
    name: Name
    match: Match

    @model_validator(mode="after")
    def _approves_on_safe_facts(self) -> Self:
        unsafe = sorted(self.match.model_fields_set.difference(APPROVING_KEYS))
        if self.approve and unsafe:
            raise ValueError(
                f"must not approve by {', '.join(unsafe)}, which an author controls; "
                f"an approving rule may use only {', '.join(APPROVING_KEYS)}"
            )
        return self


class Policy(Section):
    version: Literal["1"]
    sensitive_paths: Annotated[list[Glob], BeforeValidator(_listed)] = []
    default: RuleAction = Field(default_factory=lambda: RuleAction(require=Require()))
    rules: list[Rule] = []

    @field_validator("rules")
    @classmethod
    def _names_differ(cls, rules: list[Rule]) -> list[Rule]:
        for name, uses in Counter(rule.name for rule in rules).items():
            if uses > 1:
                raise ValueError(f"must have different names, but {uses} are called {name}")
        return rules


def parse_policy(text: str, name: str = POLICY_PATH) -> Policy:
    """Read a policy, or raise `InvalidFile` with each mistake and its line."""
    return parse_yaml(text, Policy, name)
