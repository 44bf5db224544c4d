"""The types of event. Each is a record, without the keys that only the console may set."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, WithJsonSchema
from pydantic.json_schema import SkipJsonSchema

from pilots.lib.errors import UsageError
from pilots.lib.validation import Time
from pilots.models.cards import VoteSource
from pilots.records.cards import CardRecord, DisplayRecord, VerdictRecord, VoteRecord
from pilots.records.spend import SpendRecord

MAX_EVENTS = 1000
TYPES = ("card", "display", "vote", "spend", "verdict")


def _unset(flag: object) -> object:
    if flag:
        raise ValueError("can be set only by the console")
    return flag


def _button(source: VoteSource) -> VoteSource:
    if source != VoteSource.BUTTON:
        raise ValueError("must be button: reactions are read from GitHub")
    return source


ConsoleFlag = SkipJsonSchema[Annotated[bool | None, AfterValidator(_unset)]]


class CardEvent(CardRecord):
    """One thing that the bot said, for reviewers to vote on."""

    watched: ConsoleFlag = None


class DisplayEvent(DisplayRecord):
    """A moment from which a pull request showed a card, or a notice in its place."""

    watched: ConsoleFlag = None
    reported_at: SkipJsonSchema[Annotated[Time | None, AfterValidator(_unset)]] = None


class VoteEvent(VoteRecord):
    """A press of one of the bot's own buttons."""

    source: Annotated[VoteSource, AfterValidator(_button), WithJsonSchema({"const": "button"})]
    reported: SkipJsonSchema[Literal[True]] = True


class SpendEvent(SpendRecord):
    """One model call."""


class VerdictEvent(VerdictRecord):
    """What review the policy would have asked for."""

    worked_out: ConsoleFlag = None


def _typed(event: object) -> object:
    if not isinstance(event, dict):
        raise ValueError("must hold keys and values")
    if (kind := str(event.get("type")).strip().lower()) not in TYPES:
        raise ValueError(f"must have one of the types {', '.join(TYPES)}")
    return event | {"type": kind}


Event = Annotated[
    CardEvent | DisplayEvent | VoteEvent | SpendEvent | VerdictEvent,
    Discriminator("type"),
    BeforeValidator(_typed),
]


class BadEvent(UsageError):
    """An event that makes its batch invalid. `index` counts from 0."""

    def __init__(self, index: int, fault: str) -> None:
        self.where = f"events[{index}]"
        super().__init__(f"{self.where}: {fault}")
