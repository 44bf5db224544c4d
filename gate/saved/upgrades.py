"""Bring a saved document up to today's keys as it is opened. The stored copy stays as it was.

A document's version is the number of upgrades that existed when it was saved.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Upgrade = Callable[[Json], None]
"""Edits a document in place."""


@dataclass(frozen=True)
class AddedKey:
    """A new key, and its value in documents saved before it existed: None if that is unknown."""

    path: str
    """As in the JSON, such as `forecast.chances`. A list's name stands for each of its items."""
    value: Any

    def __call__(self, document: Json) -> None:
        *steps, key = self.path.split(".")
        parents = [document]
        for step in steps:
            values = [parent.get(step) for parent in parents]
            parents = [item for value in values for item in _objects(value)]
        for parent in parents:
            parent.setdefault(key, deepcopy(self.value))


def _objects(value: Json | list[Json] | None) -> list[Json]:
    return [value] if isinstance(value, dict) else value or []


def upgrade(document: Json, version: int, upgrades: Sequence[Upgrade]) -> Json:
    """A copy of `document` with every upgrade made since `version`."""
    document = deepcopy(document)
    for step in upgrades[version:]:
        step(document)
    return document


REPORT_UPGRADES: list[Upgrade] = [
    # Append a line for each key that the report gains, such as `AddedKey("forecast.odds", None)`.
    # Never remove or reorder lines: saved reports count them.
    AddedKey("provisional", False),
    AddedKey("missing", []),
    AddedKey("completeUntil", None),
    AddedKey("bot", None),
    AddedKey("repositoriesLeftOut", []),
    AddedKey("sharedRepositories", []),
    AddedKey("thumbsNotOnACard", None),
    AddedKey("requestedUntil", None),
    AddedKey("votesReported", None),
    AddedKey("forecast.chances", None),
    AddedKey("allowList.parts", None),
    AddedKey("policy.mergedWithoutTarget", 0),
    *(
        AddedKey(f"reviewTime.{author}.{period}.approvedThenClosed", None)
        for author in ("all", "agent", "human")
        for period in ("baseline", "shadow")
    ),
    AddedKey("reviewTime.repositories.skipped", 0),
    AddedKey("lacksVotes", False),
]

COMPARISON_UPGRADES: list[Upgrade] = []
"""The upgrades for saved comparisons, under the same rules as `REPORT_UPGRADES`."""
