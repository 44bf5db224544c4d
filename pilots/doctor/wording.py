"""Lists, times and commands, as the doctor's lines put them."""

from collections.abc import Sequence
from datetime import datetime

from pilots.models import Installation

MOST_NAMED = 5


def listed(names: Sequence[str]) -> str:
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")


def moment(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M} UTC"


def command(words: str, team: Installation, *options: str) -> str:
    return f"`{' '.join(['graft', words, '--installation', str(team.pk), *options])}`"
