"""The pydantic base class for GitHub's responses, and the account type."""

from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    ValidationError,
)
from pydantic.alias_generators import to_camel

from pilots.github.errors import Unreadable

GHOST_ID = 10137
"""The one account that GitHub shows in place of every deleted one."""

ACCOUNT_FIELDS = """
    __typename login
    ... on User { databaseId } ... on Bot { databaseId }
    ... on Mannequin { databaseId } ... on Organization { databaseId }
"""
"""What to select of a GraphQL `Actor` to make an `Account`."""


class Value(BaseModel):
    """Reads REST's snake case and GraphQL's camel case alike."""

    model_config = ConfigDict(
        alias_generator=AliasGenerator(
            validation_alias=lambda name: AliasChoices(name, to_camel(name))
        ),
        validate_by_name=True,
        frozen=True,
        defer_build=True,
        hide_input_in_errors=True,
    )

    @classmethod
    def parse(cls, answer: object) -> Self:
        try:
            return cls.model_validate(answer)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"])) or "object"
            raise Unreadable(f"GitHub's answer has no valid {key}") from None


class Account(Value):
    """A person or a bot. A bot's login always ends in `[bot]`, which GraphQL omits."""

    id: int
    login: str
    is_bot: bool = False


def _account(actor: Any) -> Any:
    if not isinstance(actor, dict):
        return actor
    account_id = actor.get("databaseId", actor.get("id"))
    if account_id in (None, GHOST_ID):
        return None
    login = str(actor.get("login", ""))
    is_bot = actor.get("__typename", actor.get("type")) == "Bot" or login.endswith("[bot]")
    suffix = "[bot]" if is_bot else ""
    return {"id": account_id, "login": login.removesuffix("[bot]") + suffix, "is_bot": is_bot}


Actor = Annotated[Account | None, BeforeValidator(_account)]
"""A REST user or a GraphQL actor. None if it was deleted, or is a team."""
