"""What a run is asked to measure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from metrics.models.review_time import Period
from pilots.lib.errors import UsageError
from pilots.lib.window import Window, parse_day, today

MAX_REQUESTS = 5000
"""The default: an hour of GitHub's smallest rate limit."""


@dataclass(frozen=True)
class BaselinePlan:
    """The pull requests opened in the window, against `base` or, if that is empty, any branch."""

    window: Window
    period: Period = Period.BASELINE
    base: str = ""
    max_requests: int = MAX_REQUESTS

    def __post_init__(self) -> None:
        if self.window.since > today():
            raise UsageError(f"the period starts on {self.window.since}, which is in the future")
        if not re.fullmatch(r"[^\s\x00-\x1f\x7f\ud800-\udfff~^:?*\[\\]{0,200}", self.base):
            raise UsageError(f"{self.base[:40]!r} is not a branch name of up to 200 characters")

    def as_arguments(self) -> dict[str, object]:
        return {
            "since": str(self.window.since),
            "until": str(self.window.until),
            "period": str(self.period),
            "base": self.base,
            "max_requests": self.max_requests,
        }

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        window = Window(parse_day(arguments["since"]), parse_day(arguments["until"]))
        return cls(
            window, Period(arguments["period"]), arguments["base"], arguments["max_requests"]
        )
