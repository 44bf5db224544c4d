"""The comparison's input. GitHub and the database are both read into these rows."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from pilots.findings.outcomes import FindingRow


class CardRow(NamedTuple):
    bot: str
    posted_at: datetime
    unavailable: bool = False
    """Whether the card says that the bot could not review."""


class PullRow(NamedTuple):
    """A pull request opened in the window, whether or not anyone commented on it.

    For speed, it and its findings and cards may be plain tuples in the same order.
    """

    repository: str
    """Its full name."""
    opened_at: datetime
    state: str
    """A `PullState`."""
    findings: Sequence[FindingRow] = ()
    cards: Sequence[CardRow] = ()
    skipped: int = 0
    """How many of its threads could not be read."""
