"""The report that an investigator files."""

from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
)

from pilots.lib.validation import lowered

MAX_FILES = 10
"""The most files that a report may name."""
SPARE_FILES = 2
"""How many wrong files may come before the right ones, in a report that still matches."""
MAX_SETTLES = 20
MAX_TEXT = 20_000


class Outcome(StrEnum):
    DIAGNOSED = "DIAGNOSED"
    NOT_CODE_ISSUE = "NOT_CODE_ISSUE"
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    ESCALATED = "ESCALATED"


class CauseClass(StrEnum):
    CODE = "code"
    CONFIG = "config"
    DATA = "data"
    INFRASTRUCTURE = "infrastructure"
    EXTERNAL = "external"
    AMBIGUOUS = "ambiguous"


def _upper(value: object) -> object:
    return "_".join(value.upper().replace("-", " ").split()) if isinstance(value, str) else value


def _as_list(value: object) -> object:
    return [value] if isinstance(value, str) else [] if value is None else value


def _relative(text: str) -> str:
    path = PurePosixPath(text.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError("must name a file relative to the repository's top")
    return str(path)


AS_LIST = BeforeValidator(_as_list)
"""Accept a string as a list of one, and null as an empty list."""
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_TEXT)]
RequiredText = Annotated[Text, Field(min_length=1)]
AnyCaseOutcome = Annotated[Outcome, BeforeValidator(_upper)]
AnyCaseClass = Annotated[CauseClass, BeforeValidator(lowered)]
RepositoryPath = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=4096), AfterValidator(_relative)
]


class CitedFile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    path: RepositoryPath = Field(description="Relative to the repository's top.")
    line: Annotated[int, Field(gt=0)] | None = None
    why: Text | None = None


class InvestigationReport(BaseModel):
    """What an investigation concluded."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True
    )

    outcome: AnyCaseOutcome
    cause_class: AnyCaseClass | None = Field(
        default=None, validation_alias="class", serialization_alias="class"
    )
    cause: RequiredText
    files: Annotated[list[CitedFile], Field(max_length=MAX_FILES), AS_LIST] = Field(
        default=[], description="The files at fault, most suspect first."
    )
    settles: Annotated[list[Text], Field(max_length=MAX_SETTLES), AS_LIST] = Field(
        default=[], description="What evidence would settle it."
    )
    no_action: Text | None = Field(default=None, description="Why nothing needs doing.")
