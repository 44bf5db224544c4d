"""Parse `known-cause.yaml`, the answer that a report is scored against."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from incidents.replay.pack import KNOWN_CAUSE, PackIncident, parse_revision
from incidents.replay.report import (
    AS_LIST,
    MAX_FILES,
    AnyCaseClass,
    AnyCaseOutcome,
    Outcome,
    RepositoryPath,
    RequiredText,
)
from pilots.lib.errors import InvalidFile, UsageError
from pilots.lib.files import read_text
from pilots.lib.strict_yaml import parse_yaml

MAX_BYTES = 64 * 1024
MAX_ITEMS = 100


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(f"has {pattern[:40]!r}, which is no regular expression: {error}") from None
    return pattern


def _names_commit(text: str) -> str:
    try:
        return parse_revision(text)
    except UsageError:
        raise ValueError("must be a commit id or a tag") from None


Paths = Annotated[list[RepositoryPath], Field(max_length=MAX_ITEMS), AS_LIST]
Patterns = Annotated[
    list[Annotated[RequiredText, AfterValidator(_compiles)]],
    Field(min_length=1, max_length=MAX_ITEMS),
    AS_LIST,
]


class _Mapping(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _keys_in_any_case(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        lowered = {}
        for key, item in value.items():
            if key.lower() in lowered:
                raise ValueError(f"repeated key {key[:80]}")
            lowered[key.lower()] = item
        return lowered


class SaysInsufficient(_Mapping):
    settles: Patterns


class NoAction(_Mapping):
    reason: Patterns


def _present(value: object) -> object:
    """Turn an empty section into `{}`, so that it fails validation rather than being ignored."""
    return {} if value is None else value


class KnownCause(_Mapping):
    cause: RequiredText
    outcome: AnyCaseOutcome
    cause_class: AnyCaseClass | None = Field(
        default=None, validation_alias="class", serialization_alias="class"
    )
    cites: Paths = []
    cites_any: Paths = []
    never_cites: Paths = []
    says_insufficient: Annotated[SaysInsufficient | None, BeforeValidator(_present)] = None
    no_action: Annotated[NoAction | None, BeforeValidator(_present)] = None
    fix: Annotated[str, AfterValidator(_names_commit)] | None = None

    @model_validator(mode="after")
    def _can_be_matched(self) -> Self:
        if both := sorted({*self.cites, *self.cites_any} & {*self.never_cites}):
            raise ValueError(f"{both[0]} is both cited and in never_cites")
        if len(set(self.cites)) > MAX_FILES:
            raise ValueError(f"cites has more than the {MAX_FILES} files that a report may name")
        return self

    @property
    def outcome_only(self) -> bool:
        """Whether this is a diagnosis with no class or file, which any diagnosis matches."""
        named = self.cause_class or self.cites or self.cites_any
        return self.outcome is Outcome.DIAGNOSED and not named


def parse_known_cause(text: str) -> KnownCause:
    try:
        return parse_yaml(text, KnownCause, KNOWN_CAUSE)
    except InvalidFile as error:
        mistakes = [f"{message} (line {line})" for line, message in error.problems[:5]]
        raise UsageError(f"{KNOWN_CAUSE}: {'; '.join(mistakes)}") from None


def read_known_cause(incident: PackIncident) -> KnownCause:
    path = incident.folder / KNOWN_CAUSE
    return parse_known_cause(read_text(path, max_bytes=MAX_BYTES, name=KNOWN_CAUSE))
