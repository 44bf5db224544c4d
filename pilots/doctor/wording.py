"""Format lists and times for the doctor's messages."""

from collections.abc import Sequence
from datetime import datetime

MOST_NAMED = 5


def listed(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def moment(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M} UTC"
