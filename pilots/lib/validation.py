"""Field types for outside data, and pydantic's errors in plain words."""

from datetime import date, datetime
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints
from pydantic.alias_generators import to_camel
from pydantic_core import ErrorDetails

from pilots.lib.errors import UsageError
from pilots.lib.ids import MAX_ID, MAX_NUMBER
from pilots.lib.window import parse_day, parse_moment


def _exact(value: object) -> object:
    # A float past 2^53 has lost digits, and would be someone else's id.
    if isinstance(value, bool) or (isinstance(value, float) and value >= 2**53):
        raise ValueError("must be a valid integer")
    return value


def _digits(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        value = int(value)
    return str(value) if type(value) is int else value


def lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _day(value: object) -> date:
    try:
        return parse_day(str(value))
    except UsageError as error:
        raise ValueError(str(error)) from None


def _moment(value: object) -> datetime:
    # pydantic alone would also take a number, as seconds since 1970.
    if isinstance(value, datetime) and value.tzinfo:
        return value
    try:
        return parse_moment(str(value))
    except UsageError as error:
        raise ValueError(str(error)) from None


Id = Annotated[int, Field(gt=0, le=MAX_ID), BeforeValidator(_exact)]
Number = Annotated[int, Field(gt=0, le=MAX_NUMBER), BeforeValidator(_exact)]
Count = Annotated[int, Field(ge=0, le=MAX_NUMBER), BeforeValidator(_exact)]
Day = Annotated[date, BeforeValidator(_day)]
Time = Annotated[datetime, BeforeValidator(_moment)]
# PostgreSQL cannot store NUL, and no name has a control character.
_PRINTABLE = r"^[^\x00-\x1f\x7f]*$"
Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=_PRINTABLE)
]
OwnId = Annotated[Name, BeforeValidator(_digits)]
"""An id that the sender chose, such as a finding's key. The number 7 means the text "7"."""


class Document(BaseModel):
    """A value that Graft gives out as JSON, where its keys are in camel case."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        frozen=True,
        defer_build=True,
    )

    @classmethod
    def from_row(cls, row: object, **given: object) -> Self:
        """Each field that is not given comes from the row's attribute of the same name."""
        copied = {name: getattr(row, name) for name in cls.model_fields if name not in given}
        return cls(**copied, **given)

    def as_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"


def explain(error: ErrorDetails) -> str:
    """Name the key and its fault."""
    key = ".".join(str(step) for step in error["loc"] if isinstance(step, str))[:80]
    context = error.get("ctx", {})
    match error["type"]:
        case "missing":
            return f"{key} is required"
        case "extra_forbidden":
            return f"unknown key {key}"
        case "literal_error" | "enum":
            fault = f"must be one of {context['expected']}".replace("'", "").replace(" or ", ", ")
        case "value_error":
            fault = str(context["error"])
        case "model_type" | "dict_type":
            fault = "must hold keys and values"
        case "string_pattern_mismatch" if context["pattern"] == _PRINTABLE:
            fault = "must not hold control characters"
        case _:
            _, should, rest = error["msg"].partition(" should ")
            fault = f"must {rest}" if should else f"is not valid: {error['msg']}"
    return f"{key} {fault}".strip()
